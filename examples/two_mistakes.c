/* Two classic filter mistakes, each diagnosed by explain and by check, and then mended. */
#include "example.h"

static void diagnose(slc_world *world, slc_body a, slc_body b, slc_cause cause,
                     slc_finding_code code) {
    check(slc_world_step(world));

    slc_explanation why;
    check(slc_world_explain_pair(world, a, b, &why));
    printf("explain: %s\n", why.text);

    slc_finding findings[8];
    uint32_t count;
    check(slc_world_check(world, findings, 8, &count));
    for (uint32_t i = 0; i < count && i < 8; i++) {
        printf("check: %s %s\n", findings[i].text, findings[i].remedy);
    }
    expect(why.cause == cause && count > 0 && findings[0].code == code, "both name the mistake");
}

/* The debris accepts the player, but the player's mask was written before there was debris. */
static void debris_through_the_player(void) {
    enum {
        WORLD = 1,
        PLAYER = 2,
        DEBRIS = 4
    };
    const char *const names[] = {"WORLD", "PLAYER", "DEBRIS"};
    slc_world_desc desc = {0};
    slc_world *world;
    check(slc_rules_create_mask(&(slc_mask_rules_desc){.group_names = names, .group_name_count = 3},
                                &desc.rules));
    check(slc_world_create(&desc, &world));
    slc_rules_release(desc.rules);
    add_box(world, (slc_vec3){9, 1, 9},
            (slc_body_desc){.position.y = -5,
                            .layer = slc_layer_pack(WORLD, PLAYER | DEBRIS),
                            .motion = SLC_MOTION_STATIC});
    slc_body player = add_ball(world, 1, (slc_body_desc){.layer = slc_layer_pack(PLAYER, WORLD)});
    slc_body rock =
        add_ball(world, 1, (slc_body_desc){.layer = slc_layer_pack(DEBRIS, WORLD | PLAYER)});
    diagnose(world, player, rock, SLC_CAUSE_LAYER_MASK, SLC_FINDING_ONE_SIDED_MASK);

    slc_body_desc mended = {.layer = slc_layer_pack(PLAYER, WORLD | DEBRIS)};
    check(slc_body_change(world, player, SLC_FIELD_LAYER, &mended));
    check(slc_world_step(world));
    expect(touching(world, player, rock), "now the debris hits the player\n");
    slc_world_destroy(world);
}

enum {
    GROUND,
    HERO,
    TRIGGER
};

static slc_rules *make_rules(uint32_t what_triggers_meet) {
    const slc_table_layer layers[] = {
        {"GROUND", .tree = 0}, {"HERO", .tree = 1}, {"TRIGGER", .tree = 0}};
    const slc_table_cell cells[] = {{.a = GROUND, .b = HERO},
                                    {.a = TRIGGER, .b = what_triggers_meet}};
    slc_table_rules_desc desc = {
        .layers = layers, .layer_count = 3, .cells = cells, .cell_count = 2};
    slc_rules *rules;
    check(slc_rules_create_table(&desc, &rules));
    return rules;
}

/* The trigger's cell is in the wrong column. */
static void the_trigger_that_never_fires(void) {
    slc_rules *wrong = make_rules(GROUND), *right = make_rules(HERO);
    slc_world *world;
    check(slc_world_create(&(slc_world_desc){.rules = wrong}, &world));
    slc_body hero = add_ball(world, 1, (slc_body_desc){.layer = HERO});
    slc_body door = add_box(
        world, (slc_vec3){1, 2, 1},
        (slc_body_desc){.layer = TRIGGER, .motion = SLC_MOTION_STATIC, .flags = SLC_BODY_SENSOR});
    diagnose(world, hero, door, SLC_CAUSE_LAYER_TABLE, SLC_FINDING_SENSOR_NEVER_FIRES);

    check(slc_world_set_rules(world, right));
    check(slc_world_step(world));
    expect(slc_world_get_contact_events(world).began_count == 1, "now the trigger fires");
    slc_rules_release(wrong);
    slc_rules_release(right);
    slc_world_destroy(world);
}

int main(void) {
    debris_through_the_player();
    the_trigger_that_never_fires();
    return 0;
}
