/* A pair hook and a scheduler that several suites hand to a world. */
#ifndef SLUICE_TESTS_SUPPORT_CALLBACKS_H
#define SLUICE_TESTS_SUPPORT_CALLBACKS_H

#include <sluice/contact.h>

static inline slc_response hook_ignores(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
    return SLC_RESPONSE_IGNORE;
}

static inline void run_in_reverse(const slc_task_set *tasks, void *context) {
    (void)context;
    for (uint32_t task = tasks->count; task-- > 0;) {
        tasks->run(task, 0, tasks->context);
    }
}

#endif
