/* What Jolt's set-ups share: its start-up, the scenes' layers and bodies, and box queries. */
#ifndef BENCH_JOLT_HPP
#define BENCH_JOLT_HPP

extern "C" {
#include "peers/peer.h"
}

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseQuery.h>
#include <vector>

inline JPH::Vec3 to_jolt(slc_vec3 v) {
    return {v.x, v.y, v.z};
}

inline JPH::Quat to_jolt(slc_quat q) {
    return q.x == 0 && q.y == 0 && q.z == 0 && q.w == 0 ? JPH::Quat::sIdentity()
                                                        : JPH::Quat(q.x, q.y, q.z, q.w);
}

/* Before any other use of Jolt. Exits if it cannot hold so many bodies. */
void start_jolt(uint32_t body_count);

class jolt_layers final : public JPH::BroadPhaseLayerInterface,
                          public JPH::ObjectVsBroadPhaseLayerFilter,
                          public JPH::ObjectLayerPairFilter {
  public:
    explicit jolt_layers(const peer_desc &desc);
    JPH::uint GetNumBroadPhaseLayers() const override;
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override;
    bool ShouldCollide(JPH::ObjectLayer layer, JPH::BroadPhaseLayer tree) const override;
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override;

  private:
    bool shared;
    uint32_t layers_met[LAYER_COUNT] = {}, trees_met[LAYER_COUNT] = {};
};

/* Bodies are created in scene order and never destroyed, so a body's id is its scene index. */
class jolt_peer {
  public:
    explicit jolt_peer(const peer_desc &given);
    virtual ~jolt_peer() = default;

    virtual void before_step() = 0;
    virtual void step() = 0;
    virtual void after_step() = 0;
    virtual void optimise() = 0;
    virtual void cast_rays(const probe *probes, uint32_t count, float *distances) const = 0;
    void overlap_boxes(const probe *probes, uint32_t count, uint32_t *hits) const;

    /* All of a peer_kind but `suits` and `create`. */
    static constexpr peer_kind describe(const char *name, peer_work work) {
        peer_kind kind{};
        kind.name = name;
        kind.work = work;
        kind.destroy = [](void *peer) { delete static_cast<jolt_peer *>(peer); };
        kind.before_step = [](void *peer) { static_cast<jolt_peer *>(peer)->before_step(); };
        kind.step = [](void *peer) { static_cast<jolt_peer *>(peer)->step(); };
        kind.after_step = [](void *peer) { static_cast<jolt_peer *>(peer)->after_step(); };
        kind.before_queries = [](void *peer) { static_cast<jolt_peer *>(peer)->optimise(); };
        kind.cast_rays = [](const void *peer, const probe *probes, uint32_t count, float *out) {
            static_cast<const jolt_peer *>(peer)->cast_rays(probes, count, out);
        };
        kind.overlap_boxes = [](const void *peer, const probe *probes, uint32_t count,
                                uint32_t *out) {
            static_cast<const jolt_peer *>(peer)->overlap_boxes(probes, count, out);
        };
        return kind;
    }

  protected:
    virtual const JPH::BroadPhaseQuery &broad_phase_query() const = 0;
    JPH::BodyCreationSettings body_settings(uint32_t i, const JPH::Shape *shape) const;
    static void list_ids(const uint32_t *indices, uint32_t count, std::vector<JPH::BodyID> &list);

    /* Calls `renew(ids, count)` for the frame's renewed bodies: singly, or once for all. */
    template <typename function> void renew_bodies(function renew) {
        list_ids(desc.frame->renewed, desc.frame->renewed_count, renewed);
        size_t stride = desc.frame->renews_in_bulk ? renewed.size() : 1;
        for (size_t k = 0; k < renewed.size(); k += stride) {
            renew(&renewed[k], int(stride));
        }
    }

    peer_desc desc;
    jolt_layers layers;

  private:
    std::vector<JPH::BodyID> renewed;
};

#endif
