/* What Jolt's set-ups share. */
#include "peers/jolt.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Geometry/AABox.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/RegisterTypes.h>

using namespace JPH;

void start_jolt(uint32_t body_count) {
    if (body_count > BodyID::cMaxBodyIndex) {
        fail(EXIT_RUN_FAILED, "Jolt holds at most %u bodies", BodyID::cMaxBodyIndex);
    }
    if (!Factory::sInstance) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    }
}

/* A layer searches only the trees that hold a body which it can meet. */
jolt_layers::jolt_layers(const peer_desc &desc) : shared(desc.shared_trees) {
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        layers_met[layer] = layer_mask(layer);
        for (uint32_t i = 0; i < desc.frame->body_count; i++) {
            uint32_t other = desc.frame->bodies[i].layer;
            trees_met[layer] |= uint32_t(layers_meet(layer, other)) << layer_tree(other, shared);
        }
    }
}

uint jolt_layers::GetNumBroadPhaseLayers() const {
    return tree_count(shared);
}

BroadPhaseLayer jolt_layers::GetBroadPhaseLayer(ObjectLayer layer) const {
    return BroadPhaseLayer(uint8(layer_tree(layer, shared)));
}

bool jolt_layers::ShouldCollide(ObjectLayer layer, BroadPhaseLayer tree) const {
    return trees_met[layer] >> tree.GetValue() & 1;
}

bool jolt_layers::ShouldCollide(ObjectLayer a, ObjectLayer b) const {
    return layers_met[a] >> b & 1;
}

jolt_peer::jolt_peer(const peer_desc &given) : desc(given), layers(given) {
    start_jolt(desc.frame->body_count);
}

BodyCreationSettings jolt_peer::body_settings(uint32_t i, const Shape *shape) const {
    const slc_pose &pose = desc.frame->poses[i];
    uint32_t layer = desc.frame->bodies[i].layer;
    BodyCreationSettings settings(
        shape, to_jolt(pose.position), to_jolt(pose.rotation),
        layer_is_static(layer) ? EMotionType::Static : EMotionType::Dynamic, ObjectLayer(layer));
    settings.mAllowSleeping = false;
    settings.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
    settings.mMassPropertiesOverride.mMass = 1;
    settings.mMassPropertiesOverride.mInertia = Mat44::sIdentity();
    return settings;
}

/* The first body in a slot has sequence number 1. */
void jolt_peer::list_ids(const uint32_t *indices, uint32_t count, std::vector<BodyID> &list) {
    list.resize(count);
    for (uint32_t k = 0; k < count; k++) {
        list[k] = BodyID(indices[k], 1);
    }
}

void jolt_peer::overlap_boxes(const probe *probes, uint32_t count, uint32_t *hits) const {
    const BroadPhaseQuery &query = broad_phase_query();
    AllHitCollisionCollector<CollideShapeBodyCollector> collector;
    for (uint32_t i = 0; i < count; i++) {
        slc_bounds box = probe_box(&probes[i]);
        collector.Reset();
        query.CollideAABox(AABox(to_jolt(box.min), to_jolt(box.max)), collector);
        hits[i] = uint32_t(collector.mHits.size());
    }
}
