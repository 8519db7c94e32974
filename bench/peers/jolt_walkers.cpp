/* The characters have Jolt's default settings, but for the town's step height and slope. */
#include "peers/jolt_shapes.hpp"

extern "C" {
#include "harness/timing.h"
#include "peers/walkers.h"
}

#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/PhysicsSettings.h>
#include <Jolt/Physics/PhysicsSystem.h>

using namespace JPH;

namespace {

class one_tree final : public BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override {
        return 1;
    }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override {
        return BroadPhaseLayer(0);
    }
};

RVec3 place_in_jolt(slc_position p) {
    return {Real(p.x), Real(p.y), Real(p.z)};
}

} // namespace

struct jolt_walkers {
    one_tree trees;
    ObjectVsBroadPhaseLayerFilter any_tree;
    ObjectLayerPairFilter any_layer;
    TempAllocatorImpl scratch{1 << 20};
    PhysicsSystem system;
    std::vector<Ref<CharacterVirtual>> characters;
};

jolt_walkers *jolt_walkers_create(const town *place, uint32_t count) {
    start_jolt(place->body_count);
    auto *walkers = new jolt_walkers;
    PhysicsSystem &system = walkers->system;
    system.Init(place->body_count, 0, 1024, 1024, walkers->trees, walkers->any_tree,
                walkers->any_layer);
    shape_copier shapes(cDefaultConvexRadius);
    BodyInterface &bodies = system.GetBodyInterfaceNoLock();
    std::vector<BodyID> ids;
    for (const slc_body_desc *body = place->bodies; body < place->bodies + place->body_count;
         body++) {
        const BodyCreationSettings settings(shapes.copy(body->shape), place_in_jolt(body->position),
                                            to_jolt(body->rotation), EMotionType::Static, 0);
        ids.push_back(bodies.CreateBody(settings)->GetID());
    }
    const int added = int(ids.size());
    bodies.AddBodiesFinalize(ids.data(), added, bodies.AddBodiesPrepare(ids.data(), added),
                             EActivation::DontActivate);
    system.OptimizeBroadPhase();

    CharacterVirtualSettings settings;
    settings.mShape = shapes.copy(place->capsule);
    settings.mMaxSlopeAngle = TOWN_MAX_SLOPE;
    for (uint32_t i = 0; i < count; i++) {
        settings.mID = CharacterID::sNextCharacterID();
        walkers->characters.emplace_back(new CharacterVirtual(
            &settings, place_in_jolt(town_get_start(place, i)), Quat::sIdentity(), &system));
    }
    return walkers;
}

void jolt_walkers_destroy(jolt_walkers *walkers) {
    delete walkers;
}

double jolt_walkers_step(jolt_walkers *walkers, const town_input *inputs) {
    for (CharacterVirtual *character : walkers->characters) {
        const town_input input = *inputs++;
        const bool grounded = character->GetGroundState() == CharacterBase::EGroundState::OnGround;
        const float rise = town_next_rise(character->GetLinearVelocity().GetY(), grounded, input);
        character->SetLinearVelocity({input.velocity_x, rise, input.velocity_z});
    }
    CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mWalkStairsStepUp = {0, TOWN_STEP_HEIGHT, 0};
    settings.mStickToFloorStepDown = {0, -TOWN_STEP_HEIGHT, 0};
    const double start = clock_ms();
    for (CharacterVirtual *character : walkers->characters) {
        character->ExtendedUpdate(TOWN_FRAME_SECONDS, {0, -TOWN_GRAVITY, 0}, settings, {}, {}, {},
                                  {}, walkers->scratch);
    }
    return clock_ms() - start;
}

bool jolt_walkers_get(const jolt_walkers *walkers, uint32_t walker, slc_position *position) {
    const CharacterVirtual &character = *walkers->characters[walker];
    const RVec3 at = character.GetPosition();
    *position = {at.GetX(), at.GetY(), at.GetZ()};
    return character.GetGroundState() == CharacterBase::EGroundState::OnGround;
}
