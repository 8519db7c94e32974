/* Jolt's broad phase alone, for bodies without shapes. */
#include "peers/jolt.hpp"

#include <Jolt/Physics/Body/BodyManager.h>
#include <Jolt/Physics/Body/BodyPair.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseQuadTree.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <algorithm>

using namespace JPH;

namespace {

/* As in Jolt's own update. */
constexpr uint32_t bodies_per_search = 16;

struct pair_collector final : BodyPairCollector {
    void AddHit(const BodyPair &pair) override {
        key_list_add(&found, pair_key(pair.mBodyA.GetIndex(), pair.mBodyB.GetIndex()));
    }
    key_list found;
};

class jolt_pairs final : public jolt_peer {
  public:
    explicit jolt_pairs(const peer_desc &given) : jolt_peer(given) {
        const frame &f = *desc.frame;
        /* Jolt sizes its node pool by this, and aborts if single adds and removes exhaust it. */
        bodies.Init(std::min(f.body_count * 2, BodyID::cMaxBodyIndex), 0, layers);
        broad_phase.Init(&bodies, layers);
        for (uint32_t i = 0; i < f.body_count; i++) {
            Ref<Shape> box = new BoxShape(to_jolt(f.bodies[i].half_size), 0);
            Body *body = bodies.AllocateBody(body_settings(i, box));
            bodies.AddBody(body);
            changed.push_back(body->GetID());
            if (body->IsDynamic()) {
                dynamic.push_back(body->GetID());
            }
        }
    }

    void before_step() override {
        const frame &f = *desc.frame;
        if (f.step > 0) {
            list_ids(f.moved, f.moved_count, changed);
        }
        set_poses(f.moved, f.moved_count);
        set_poses(f.renewed, f.renewed_count);
    }

    void step() override {
        if (desc.frame->step == 0) {
            add(changed.data(), int(changed.size()));
            bodies.ActivateBodies(dynamic.data(), int(dynamic.size()));
        } else if (!changed.empty()) {
            broad_phase.NotifyBodiesAABBChanged(changed.data(), int(changed.size()), false);
        }
        renew_bodies([this](BodyID *ids, int count) {
            broad_phase.RemoveBodies(ids, count);
            add(ids, count);
        });
        broad_phase.FrameSync();
        broad_phase.LockModifications();
        broad_phase.UpdateFinalize(broad_phase.UpdatePrepare());
        broad_phase.UnlockModifications();
        slc_task_set tasks = {search_task, this, PEER_TASKS, "search"};
        require(slc_jobs_run(desc.jobs, &tasks));
    }

    void after_step() override {
    }

    void optimise() override {
        broad_phase.Optimize();
    }

    void cast_rays(const probe *probes, uint32_t count, float *distances) const override {
        for (uint32_t i = 0; i < count; i++) {
            ClosestHitCollisionCollector<RayCastBodyCollector> closest;
            broad_phase.CastRay({to_jolt(probes[i].from), to_jolt(probes[i].path)}, closest, {},
                                {});
            distances[i] = closest.HadHit()
                               ? std::max(closest.mHit.mFraction, 0.0f) * probes[i].length
                               : RAY_MISSED;
        }
    }

  private:
    const BroadPhaseQuery &broad_phase_query() const override {
        return broad_phase;
    }

    void set_poses(const uint32_t *indices, uint32_t count) {
        for (uint32_t k = 0; k < count; k++) {
            bodies.GetBodies()[indices[k]]->SetPositionAndRotationInternal(
                to_jolt(desc.frame->poses[indices[k]].position), Quat::sIdentity());
        }
    }

    void add(BodyID *ids, int count) {
        broad_phase.AddBodiesFinalize(ids, count, broad_phase.AddBodiesPrepare(ids, count));
    }

    static void search_task(uint32_t task, uint32_t, void *context) {
        const jolt_pairs &self = *static_cast<jolt_pairs *>(context);
        size_t searches = (self.dynamic.size() + bodies_per_search - 1) / bodies_per_search;
        pair_collector collector;
        collector.found = self.desc.found[task];
        for (size_t k = searches * task / PEER_TASKS; k < searches * (task + 1) / PEER_TASKS; k++) {
            BodyID ids[bodies_per_search]; /* the search reorders them */
            size_t first = k * bodies_per_search;
            size_t count = std::min<size_t>(bodies_per_search, self.dynamic.size() - first);
            std::copy_n(&self.dynamic[first], count, ids);
            self.broad_phase.FindCollidingPairs(ids, int(count), 0, self.layers, self.layers,
                                                collector);
        }
        self.desc.found[task] = collector.found;
    }

    BodyManager bodies;
    BroadPhaseQuadTree broad_phase;
    std::vector<BodyID> dynamic, changed;
};

constexpr peer_kind describe() {
    peer_kind kind = jolt_peer::describe("jolt", FINDS_PAIRS);
    kind.suits = [](const frame *first) { return !first->has_shapes; };
    kind.create = [](const peer_desc *desc) -> void * {
        return static_cast<jolt_peer *>(new jolt_pairs(*desc));
    };
    return kind;
}

} // namespace

const peer_kind peer_jolt_pairs = describe();
