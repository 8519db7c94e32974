/* A replay that jumps between bookmarks gives the steps that it gave the first time. */
#include "tests/support/effort.h"
#include "tests/support/tape.h"
#include "tests/support/world_model.h"

TestSuite(bookmarks, .timeout = 300);

#define MOST_STEPS 400u

/* A whole replay, with a bookmark before each step and a hash of what that step delivered. */
typedef struct marked_replay {
    tape file;
    slc_replay *replay;
    uint32_t steps;
    slc_bookmark *bookmarks[MOST_STEPS + 1];
    uint64_t hashes[MOST_STEPS];
} marked_replay;

static void absorb(rng *hash, const void *words, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        hash->state = rng_next(hash) + word;
    }
}

static uint64_t hash_step(const slc_world *world) {
    rng hash = {0};
    const slc_pair_list pairs = slc_world_get_pairs(world);
    absorb(&hash, pairs.items, pairs.count * sizeof *pairs.items);
    const slc_events events = slc_world_get_contact_events(world);
    absorb(&hash, events.began, events.began_count * sizeof *events.began);
    absorb(&hash, &events.ended_count, sizeof events.ended_count);
    const slc_contact_list contacts = slc_world_get_contacts(world);
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_manifold *manifold = contacts.items[i].manifolds;
        absorb(&hash, &contacts.items[i].flags, sizeof contacts.items[i].flags);
        absorb(&hash, manifold->points, manifold->point_count * sizeof *manifold->points);
    }
    return hash.state;
}

static tape record_model(uint32_t seed, uint32_t acts) {
    model *m =
        model_create((model_desc){seed, (model_route)(seed % MODEL_ROUTES), 5, 120, .threads = 1});
    tape file = {0};
    assert_ok(slc_world_start_capture(m->world, &(slc_writer){tape_write, &file}));
    for (uint32_t i = 0; i < acts; i++) {
        model_act(m);
    }
    model_destroy(m);
    return file;
}

static void mark_every_step(marked_replay *marked, slc_allocator allocator) {
    const slc_replay_desc desc = {tape_read, &marked->file, .allocator = allocator};
    assert_ok(slc_replay_open(&desc, &marked->replay));
    for (slc_replayed_step step;; marked->steps++) {
        assert_ok(slc_replay_save(marked->replay, &marked->bookmarks[marked->steps]));
        if (slc_failed(slc_replay_step(marked->replay, &step)) ||
            step.state != SLC_REPLAY_STEPPED) {
            return;
        }
        marked->hashes[marked->steps] = hash_step(slc_replay_get_world(marked->replay));
    }
}

static void close_marked(marked_replay *marked) {
    slc_replay_close(marked->replay);
    for (uint32_t i = 0; i <= marked->steps; i++) {
        slc_bookmark_destroy(marked->bookmarks[i]);
    }
    free(marked->file.bytes);
}

static void go_to(marked_replay *marked, uint32_t index) {
    uint64_t offset;
    assert_ok(slc_replay_restore(marked->replay, marked->bookmarks[index], &offset));
    marked->file.at = (size_t)offset;
}

static void check_next_step(marked_replay *marked, uint32_t index) {
    slc_replayed_step step;
    assert_ok(slc_replay_step(marked->replay, &step));
    cr_assert_eq(step.state, SLC_REPLAY_STEPPED);
    cr_assert(step.pairs_match, "step %u", index);
    cr_assert(step.contacts_match, "step %u", index);
    cr_assert_eq(hash_step(slc_replay_get_world(marked->replay)), marked->hashes[index], "step %u",
                 index);
}

Test(bookmarks, jumps_in_both_directions_give_the_same_steps) {
    for (uint32_t seed = 0; seed < 4 * effort(3); seed++) {
        marked_replay marked = {.file = record_model(seed, MOST_STEPS)};
        mark_every_step(&marked, (slc_allocator){0});
        cr_assert_gt(marked.steps, 20);
        rng random = {seed};
        for (uint32_t jump = 0; jump < 40; jump++) {
            const uint32_t first = jump ? rng_below(&random, marked.steps) : 0;
            go_to(&marked, first);
            for (uint32_t index = first; index < first + 4 && index < marked.steps; index++) {
                check_next_step(&marked, index);
            }
        }
        close_marked(&marked);
    }
}

Test(bookmarks, the_steps_before_damage_can_be_seen_again) {
    marked_replay marked = {.file = record_model(1, 200)};
    marked.file.bytes[marked.file.size * 3 / 4] ^= 1;
    mark_every_step(&marked, (slc_allocator){0});
    slc_bookmark *refused = NULL;
    assert_code(slc_replay_save(marked.replay, &refused), SLC_ERROR_BAD_FORMAT);
    go_to(&marked, marked.steps - 1);
    check_next_step(&marked, marked.steps - 1);
    assert_code(slc_replay_step(marked.replay, &(slc_replayed_step){0}), SLC_ERROR_BAD_FORMAT);
    close_marked(&marked);
}

Test(bookmarks, one_of_another_replay_is_refused) {
    marked_replay one = {.file = record_model(2, 40)}, other = {.file = record_model(2, 40)};
    mark_every_step(&one, (slc_allocator){0});
    mark_every_step(&other, (slc_allocator){0});
    uint64_t offset;
    const slc_result result = slc_replay_restore(one.replay, other.bookmarks[0], &offset);
    assert_code(result, SLC_ERROR_INVALID_ARGUMENT);
    cr_assert_str_eq(result.argument, "bookmark");
    close_marked(&one);
    close_marked(&other);
}

/* Wherever memory runs out, in a step too, a restore brings the replay back. */
Test(bookmarks, each_failing_allocation_is_survived) {
    counting_allocator counter;
    marked_replay marked = {.file = record_model(3, 120)};
    mark_every_step(&marked, counting_allocator_init(&counter));
    uint32_t failures = 0;
    for (uint32_t index = 0; index < marked.steps; index++) {
        for (uint32_t nth = 1; nth <= 12; nth++) {
            go_to(&marked, index);
            counter.fail_at = counter.calls + nth;
            slc_bookmark *extra = NULL;
            failures += slc_failed(slc_replay_step(marked.replay, &(slc_replayed_step){0})) ||
                        slc_failed(slc_replay_save(marked.replay, &extra));
            slc_bookmark_destroy(extra);
            counter.fail_at = 0;
            go_to(&marked, index);
            check_next_step(&marked, index);
        }
    }
    cr_assert_gt(failures, marked.steps);
    close_marked(&marked);
    cr_assert_eq(counting_bytes(&counter), 0);
}
