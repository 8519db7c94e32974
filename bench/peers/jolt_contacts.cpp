/* Jolt's whole update, for bodies with shapes, with nothing left for its solver to do. */
#include "peers/jolt.hpp"
#include "peers/jolt_shapes.hpp"

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <algorithm>
#include <memory>

using namespace JPH;

namespace {

/* Notes each manifold's bodies, and keeps it from the solver. */
struct contact_recorder final : ContactListener {
    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &,
                        ContactSettings &settings) override {
        settings.mIsSensor = true;
        /* Relaxed: each call gets a place of its own, which is read only after the update. */
        size_t place = count.fetch_add(1, std::memory_order_relaxed);
        if (place < keys.size()) {
            keys[place] = pair_key(a.GetID().GetIndex(), b.GetID().GetIndex());
        }
    }

    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                            ContactSettings &settings) override {
        OnContactAdded(a, b, manifold, settings);
    }

    std::vector<uint64_t> keys;
    std::atomic<size_t> count{0};
};

std::unique_ptr<JobSystem> make_job_system(uint32_t threads) {
    if (threads == 1) {
        return std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
    }
    return std::make_unique<JobSystemThreadPool>(cMaxPhysicsJobs, cMaxPhysicsBarriers, threads - 1);
}

class jolt_contacts final : public jolt_peer {
  public:
    jolt_contacts(const peer_desc &given, float convex_radius)
        : jolt_peer(given), room(given.pair_count * 3 + given.frame->body_count + 1024),
          scratch(size_t(room) * 1024 + (16 << 20)),
          job_system(make_job_system(slc_jobs_get_thread_count(given.jobs))) {
        const frame &f = *desc.frame;
        system.Init(std::min(f.body_count * 2, BodyID::cMaxBodyIndex), 0, room, room, layers,
                    layers, layers);
        PhysicsSettings settings;
        settings.mSpeculativeContactDistance = 0;
        settings.mAllowSleeping = false;
        system.SetPhysicsSettings(settings);
        system.SetGravity(Vec3::sZero());
        recorder.keys.resize(room);
        system.SetContactListener(&recorder);
        shape_copier shapes(convex_radius);
        for (uint32_t i = 0; i < f.body_count; i++) {
            const Shape *shape = shapes.copy(f.bodies[i].shape);
            ids.push_back(bodies().CreateBody(body_settings(i, shape))->GetID());
        }
    }

    void before_step() override {
        recorder.count = 0;
    }

    void step() override {
        const frame &f = *desc.frame;
        if (f.step == 0) {
            std::vector<BodyID> shuffled = ids;
            add(shuffled.data(), int(shuffled.size()));
        }
        renew_bodies([this](BodyID *list, int count) {
            bodies().RemoveBodies(list, count);
            std::for_each(list, list + count, [this](BodyID id) { set_pose(id.GetIndex()); });
            add(list, count);
        });
        for (uint32_t k = 0; k < f.moved_count; k++) {
            set_pose(f.moved[k]);
        }
        /* The update searches the tree as the moves have widened it, here at a quadratic cost. */
        if (f.teleports) {
            optimise();
        }
        if (system.Update(1.0f / 60, 1, &scratch, job_system.get()) != EPhysicsUpdateError::None) {
            fail(EXIT_RUN_FAILED, "Jolt needs room for more than %u contacts", room);
        }
    }

    void after_step() override {
        for (size_t k = 0; k < std::min(recorder.count.load(), recorder.keys.size()); k++) {
            key_list_add(desc.found, recorder.keys[k]);
        }
    }

    void optimise() override {
        system.OptimizeBroadPhase();
    }

    void cast_rays(const probe *probes, uint32_t count, float *distances) const override {
        const NarrowPhaseQuery &query = system.GetNarrowPhaseQueryNoLock();
        for (uint32_t i = 0; i < count; i++) {
            RayCastResult hit;
            bool found = query.CastRay({to_jolt(probes[i].from), to_jolt(probes[i].path)}, hit);
            distances[i] = found ? hit.mFraction * probes[i].length : RAY_MISSED;
        }
    }

  private:
    const BroadPhaseQuery &broad_phase_query() const override {
        return system.GetBroadPhaseQuery();
    }

    BodyInterface &bodies() {
        return system.GetBodyInterfaceNoLock();
    }

    void add(BodyID *list, int count) {
        BodyInterface::AddState state = bodies().AddBodiesPrepare(list, count);
        bodies().AddBodiesFinalize(list, count, state, EActivation::Activate);
    }

    void set_pose(uint32_t i) {
        const slc_pose &pose = desc.frame->poses[i];
        bodies().SetPositionAndRotation(ids[i], to_jolt(pose.position), to_jolt(pose.rotation),
                                        EActivation::DontActivate);
    }

    uint32_t room; /* for pairs, and for manifolds */
    TempAllocatorImpl scratch;
    std::unique_ptr<JobSystem> job_system;
    contact_recorder recorder;
    PhysicsSystem system;
    std::vector<BodyID> ids;
};

/* Jolt is given no flags, groups or callbacks, so a scene that has any would be other work. */
bool has_plain_shapes(const frame *first) {
    return first->has_shapes &&
           std::none_of(first->bodies, first->bodies + first->body_count,
                        [](const frame_body &body) { return body.flags || body.group.id; });
}

template <bool rounded> constexpr peer_kind describe(const char *name) {
    peer_kind kind = jolt_peer::describe(name, FINDS_CONTACTS);
    /* Jolt keeps each shape's corners within its convex radius of where they should be. */
    kind.rounding = rounded ? 2 * cDefaultConvexRadius : 0;
    kind.suits = has_plain_shapes;
    kind.create = [](const peer_desc *desc) -> void * {
        return static_cast<jolt_peer *>(
            new jolt_contacts(*desc, rounded ? cDefaultConvexRadius : 0));
    };
    return kind;
}

} // namespace

const peer_kind peer_jolt_contacts = describe<false>("jolt");
const peer_kind peer_jolt_rounded_contacts = describe<true>("jolt-rounded");
