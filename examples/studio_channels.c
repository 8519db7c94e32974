/* A studio's own scheme on the filter words, for the simulation and for queries alike:
 *
 *     word 0   a mask of scenes, which must intersect
 *     word 1   the object's channel
 *     word 2   the query's channels
 *     word 3   the object and query channels that it accepts, tested both ways */
#include "example.h"

enum {
    OUTDOORS = 1 << 0,
    CELLAR = 1 << 1
};

enum {
    WALL = 1 << 0,
    HEDGE = 1 << 1,
    PERSON = 1 << 2,
    SIGHT = 1 << 16,
    GUNFIRE = 1 << 17
};

static slc_response judge(slc_filter_words a, slc_filter_words b) {
    bool meet = a.word[0] & b.word[0] && a.word[3] & (b.word[1] | b.word[2]) &&
                b.word[3] & (a.word[1] | a.word[2]);
    return meet ? SLC_RESPONSE_DEFAULT : SLC_RESPONSE_IGNORE;
}

static slc_response judge_pair(const slc_contact_call *call, void *context) {
    (void)context;
    return judge(call->a->words, call->b->words);
}

static slc_response judge_query(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return judge(candidate->query->filter->words, candidate->words);
}

static uint64_t first_hit(const slc_world *world, uint32_t scene, uint32_t channel) {
    slc_query_filter filter = {.words = {{scene, 0, channel, WALL | HEDGE}},
                               .word_rule = SLC_WORDS_CUSTOM,
                               .pre_filter = judge_query};
    slc_query_result found = {0};
    check(slc_world_query(world, &(slc_query){.filter = &filter, .direction.x = 1, .length = 20},
                          &found));
    return found.blocked ? found.block.body.id : 0;
}

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    check(slc_world_set_callbacks(world, &(slc_callbacks_desc){.pair_hook = judge_pair}));
    slc_body hedge = add_ball(
        world, 1, (slc_body_desc){.position.x = 3, .words = {{OUTDOORS, HEDGE, 0, SIGHT}}});
    slc_body wall = add_ball(
        world, 1, (slc_body_desc){.position.x = 6, .words = {{OUTDOORS, WALL, 0, UINT32_MAX}}});
    slc_body scout =
        add_ball(world, 1,
                 (slc_body_desc){.position.x = 4.5f, .words = {{OUTDOORS, PERSON, 0, UINT32_MAX}}});
    check(slc_world_step(world));
    expect(touching(world, scout, wall) && !touching(world, scout, hedge),
           "a scout walks through a hedge, and not a wall");
    expect(first_hit(world, OUTDOORS, SIGHT) == hedge.id, "the hedge blocks sight");
    expect(first_hit(world, OUTDOORS, GUNFIRE) == wall.id, "only the wall stops gunfire");
    expect(first_hit(world, CELLAR, SIGHT) == 0, "the cellar has neither");
    slc_world_destroy(world);
    return 0;
}
