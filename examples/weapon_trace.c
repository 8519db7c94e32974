/* A bullet passes glass and stops at a wall. It hits a soldier's detailed, query-only bodies, and
 * not the coarse one that the simulation uses. */
#include "example.h"

enum {
    SCENERY,
    PAWN,
    WEAPON
};

static slc_filter_words channel(slc_channel_desc desc) {
    slc_filter_words words;
    check(slc_channel_pack(&desc, &words));
    return words;
}

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    slc_filter_words solid = channel((slc_channel_desc){.channel = SCENERY});
    slc_filter_words clear =
        channel((slc_channel_desc){.channel = SCENERY, .touches = 1 << WEAPON});
    slc_filter_words coarse = channel((slc_channel_desc){.channel = PAWN, .ignores = 1 << WEAPON});
    slc_filter_words flesh = channel((slc_channel_desc){.channel = PAWN});
    const slc_vec3 pane = {0.05f, 3, 3};
    slc_body glass = add_box(world, pane, (slc_body_desc){.position.x = 3, .words = clear});
    slc_body wall = add_box(world, pane, (slc_body_desc){.position.x = 9, .words = solid});
    add_ball(world, 1, (slc_body_desc){.position.x = 6, .words = coarse});
    slc_body head = add_ball(
        world, 0.15f,
        (slc_body_desc){.position = {6, 0.7f, 0}, .flags = SLC_BODY_QUERY_ONLY, .words = flesh});
    check(slc_world_step(world));
    expect(slc_world_get_pairs(world).count == 0, "the simulation does not see the head");

    slc_query_filter filter = {.words = channel((slc_channel_desc){.channel = WEAPON}),
                               .word_rule = SLC_WORDS_CHANNELS};
    slc_query shot = {.filter = &filter, .position.y = 0.4f, .direction.x = 1, .length = 100};
    slc_hit touches[4];
    slc_query_result found = {.hits = touches, .capacity = 4};
    check(slc_world_query(world, &shot, &found));
    expect(found.count == 1 && touches[0].body.id == glass.id, "the shot passes the glass");
    expect(found.blocked && found.block.body.id == wall.id,
           "it misses the head, and hits the wall");

    slc_explanation why;
    check(slc_world_explain_query(world, &shot, head, &why));
    printf("why not the head: %s\n", why.text);

    shot.position.y = 0.7f;
    check(slc_world_query(world, &shot, &found));
    expect(found.count == 1 && found.block.body.id == head.id, "a higher one hits the head");
    slc_world_destroy(world);
    return 0;
}
