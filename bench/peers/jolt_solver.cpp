/* Jolt as a game would run it, on one thread, with its collision jobs timed. */
#include "peers/jolt_shapes.hpp"

extern "C" {
#include "harness/timing.h"
#include "peers/solver.h"
}

#include <Jolt/Core/JobSystemWithBarrier.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <string_view>

using namespace JPH;

namespace {

/* It has no threads, so the barrier runs the jobs one after another, and none inside another.
 * Jolt's own single-threaded system nests them, which would count the solver as collision. */
class timed_jobs final : public JobSystemWithBarrier {
  public:
    timed_jobs() : JobSystemWithBarrier(cMaxPhysicsBarriers) {
    }

    int GetMaxConcurrency() const override {
        return 1;
    }

    JobHandle CreateJob(const char *name, ColorArg color, const JobFunction &function,
                        uint32 dependencies) override {
        JobFunction timed = [this, function] {
            double start = clock_ms();
            function();
            collision_ms += clock_ms() - start;
        };
        return JobHandle(
            new Job(name, color, this, is_collision(name) ? timed : function, dependencies));
    }

    double collision_ms = 0;

  private:
    static bool is_collision(std::string_view name) {
        return name == "FindCollisions" || name == "UpdateBroadPhasePrepare" ||
               name == "UpdateBroadPhaseFinalize" || name == "ContactRemovedCallbacks";
    }

    void QueueJob(Job *) override {
    }

    void QueueJobs(Job **, uint) override {
    }

    void FreeJob(Job *job) override {
        delete job;
    }
};

struct touch_recorder final : ContactListener {
    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &,
                        ContactSettings &) override {
        key_list_add(&touching, pair_key(a.GetID().GetIndex(), b.GetID().GetIndex()));
    }

    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                            ContactSettings &settings) override {
        OnContactAdded(a, b, manifold, settings);
    }

    key_list touching{};
};

peer_desc describe(const frame *f) {
    peer_desc desc{};
    desc.frame = f;
    desc.shared_trees = true;
    return desc;
}

} // namespace

/* Bodies are created in scene order, so a body's index is its scene index. */
struct solver {
  public:
    explicit solver(simulation *given)
        : s(given), room(s->frame.body_count * 8 + 1024), layers(describe(&s->frame)),
          scratch(size_t(room) * 1024 + (16 << 20)), tested(s->frame.body_count) {
        system.Init(s->frame.body_count, 0, 2 * room, room, layers, layers, layers);
        system.SetContactListener(&recorder);
        shape_copier shapes(cDefaultConvexRadius);
        for (uint32_t i = 0; i < s->frame.body_count; i++) {
            add_body(i, shapes.copy(s->frame.bodies[i].shape));
        }
        system.OptimizeBroadPhase();
    }

    ~solver() {
        free(recorder.touching.keys);
    }

    solver_update advance() {
        stir();
        recorder.touching.count = 0;
        jobs.collision_ms = 0;
        double start = clock_ms();
        if (system.Update(SIMULATION_STEP_SECONDS, 1, &scratch, &jobs) !=
            EPhysicsUpdateError::None) {
            fail(EXIT_RUN_FAILED, "Jolt needs room for more than %u contacts", room);
        }
        double whole_ms = clock_ms() - start;
        read_poses();
        return {jobs.collision_ms, whole_ms, &recorder.touching, tested.data()};
    }

  private:
    BodyInterface &interface() {
        return system.GetBodyInterfaceNoLock();
    }

    void add_body(uint32_t i, const Shape *shape) {
        const slc_pose &pose = s->frame.poses[i];
        bool moves = i < s->dynamic_count;
        BodyCreationSettings settings(shape, to_jolt(pose.position), to_jolt(pose.rotation),
                                      moves ? EMotionType::Dynamic : EMotionType::Static,
                                      ObjectLayer(s->frame.bodies[i].layer));
        settings.mFriction = 0.5f;
        settings.mAllowSleeping = simulation_lets_sleep(s, i);
        bodies.push_back(interface().CreateBody(settings));
        interface().AddBody(bodies[i]->GetID(), EActivation::Activate);
    }

    /* One rolling ball keeps a whole heap awake, so the heaps that may sleep are made to, just
     * before the warm-up ends. */
    void stir() {
        system.SetGravity(to_jolt(simulation_gravity(s)));
        bool is_bedtime = s->frame.step + 5 == s->kind->warm_up_steps;
        for (uint32_t i = 0; i < s->dynamic_count; i++) {
            slc_vec3 kick;
            if (simulation_kicks(s, i, &kick)) {
                interface().AddLinearVelocity(bodies[i]->GetID(), to_jolt(kick));
            }
            if (is_bedtime && simulation_lets_sleep(s, i)) {
                interface().DeactivateBody(bodies[i]->GetID());
            }
            tested[i] = bodies[i]->IsActive();
        }
    }

    void read_poses() {
        frame &f = s->frame;
        f.step++;
        f.moved_count = 0;
        for (uint32_t i = 0; i < s->dynamic_count; i++) {
            tested[i] |= uint8_t(bodies[i]->IsActive());
            if (tested[i]) {
                RVec3 at = bodies[i]->GetPosition();
                Quat turn = bodies[i]->GetRotation();
                f.poses[i] = {{at.GetX(), at.GetY(), at.GetZ()},
                              {turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW()}};
                f.moved[f.moved_count++] = i;
            }
        }
    }

    simulation *s;
    uint32_t room; /* for manifolds */
    jolt_layers layers;
    TempAllocatorImpl scratch;
    timed_jobs jobs;
    touch_recorder recorder;
    PhysicsSystem system;
    std::vector<Body *> bodies;
    std::vector<uint8_t> tested;
};

solver *solver_create(simulation *s) {
    start_jolt(s->frame.body_count);
    return new solver(s);
}

void solver_destroy(solver *engine) {
    delete engine;
}

solver_update solver_advance(solver *engine) {
    return engine->advance();
}
