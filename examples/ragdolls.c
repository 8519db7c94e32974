/* Ragdolls share one group table. Jointed limbs pass through each other, a hand still meets its own
 * head, and different dolls meet everywhere. */
#include "example.h"

enum {
    TORSO,
    HEAD,
    ARM,
    HAND,
    LIMB_COUNT
};

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));

    const slc_subgroup_pair joints[] = {{TORSO, HEAD}, {TORSO, ARM}, {ARM, HAND}};
    slc_group_table_desc desc = {
        .subgroup_count = LIMB_COUNT, .disabled = joints, .disabled_count = 3};
    slc_group_table *skeleton;
    check(slc_group_table_create(&desc, &skeleton));

    slc_body dolls[2][LIMB_COUNT];
    for (uint32_t doll = 0; doll < 2; doll++) {
        for (uint32_t limb = 0; limb < LIMB_COUNT; limb++) {
            slc_group group = {.id = 1 + doll, .subgroup = limb, .table = skeleton};
            dolls[doll][limb] = add_ball(world, 0.3f, (slc_body_desc){.group = group});
        }
    }
    slc_group_table_release(skeleton);

    check(slc_world_step(world));
    expect(!touching(world, dolls[0][ARM], dolls[0][HAND]), "a hand passes through its arm");
    expect(touching(world, dolls[0][HAND], dolls[0][HEAD]), "a hand meets its own head");
    expect(touching(world, dolls[0][ARM], dolls[1][HAND]), "a hand meets the other doll's arm");
    slc_world_destroy(world);
    return 0;
}
