/* A step is serial parts with sets of independent tasks between them. So its critical path is every
 * serial part and the longest task of each set, and more cores are modelled by giving each task in
 * turn to the core that is free first. */
#include "profile/parallelism.h"

#include "cli/output.h"

#define MOST_CORES 16

static const uint32_t projected_cores[PROJECTION_COUNT] = {4, 8, MOST_CORES};

static uint64_t length_of(const slc_span *span) {
    return span->end_ns - span->begin_ns;
}

static uint64_t time_on(uint32_t cores, const slc_span *tasks, uint32_t count) {
    uint64_t busy_until[MOST_CORES] = {0}, end = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *first_free = busy_until;
        for (uint32_t core = 1; core < cores; core++) {
            first_free = busy_until[core] < *first_free ? &busy_until[core] : first_free;
        }
        *first_free += length_of(&tasks[i]);
        end = *first_free > end ? *first_free : end;
    }
    return end;
}

/* A serial part is a set of one. */
static void add_set(parallelism *sums, const slc_span *set, uint32_t count) {
    uint64_t longest = 0;
    for (uint32_t i = 0; i < count; i++) {
        sums->work += length_of(&set[i]);
        longest = length_of(&set[i]) > longest ? length_of(&set[i]) : longest;
    }
    sums->critical_path += longest;
    for (uint32_t k = 0; k < PROJECTION_COUNT; k++) {
        sums->projected[k] += time_on(projected_cores[k], set, count);
    }
}

void parallelism_add_step(parallelism *sums, const slc_span *spans, uint32_t count) {
    sums->steps++;
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        if (spans[first].task == SLC_NO_INDEX) {
            sums->serial += length_of(&spans[first]);
        } else {
            while (end < count && spans[end].task != SLC_NO_INDEX) {
                end++;
            }
        }
        add_set(sums, &spans[first], end - first);
    }
}

void parallelism_output(const parallelism *sums, cJSON *object) {
    double to_ms = 1e-6 / sums->steps, work = (double)sums->work;
    output_measure(object, "work_ms", work * to_ms);
    output_measure(object, "critical_path_ms", (double)sums->critical_path * to_ms);
    output_measure(object, "serial_share", (double)sums->serial / work);
    cJSON *rows = cJSON_AddArrayToObject(object, "projection");
    for (uint32_t k = 0; k < PROJECTION_COUNT; k++) {
        cJSON *row = output_row(rows);
        output_count(row, "cores", projected_cores[k]);
        output_measure(row, "projected_ms", (double)sums->projected[k] * to_ms);
        output_measure(row, "projected_speed_up", work / (double)sums->projected[k]);
    }
}
