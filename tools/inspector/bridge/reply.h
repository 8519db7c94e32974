/* Builds a JavaScript value. Each call adds a member to the open record, or, with a null key, an
 * element to the open list. Keys must be static strings. */
#ifndef INSPECTOR_REPLY_H
#define INSPECTOR_REPLY_H

#include <sluice/sluice.h>

/* The worker supplies these. */
void reply_open_record(const char *key);
void reply_open_list(const char *key);
void reply_close(void);
void reply_number(const char *key, double value);
void reply_flag(const char *key, bool value);
void reply_bigint(const char *key, uint64_t value);
void reply_text(const char *key, const char *text);
void reply_bytes(const char *key, const void *bytes, size_t size);

static inline void reply_xyz(const char *key, double x, double y, double z) {
    reply_open_list(key);
    reply_number(NULL, x);
    reply_number(NULL, y);
    reply_number(NULL, z);
    reply_close();
}

/* A position or a vector. */
#define reply_vector(key, vector) reply_xyz(key, (vector).x, (vector).y, (vector).z)

static inline void reply_bounds(const char *key, slc_bounds bounds) {
    reply_open_record(key);
    reply_vector("min", bounds.min);
    reply_vector("max", bounds.max);
    reply_close();
}

static inline void reply_words(const char *key, const uint32_t *words, uint32_t count) {
    reply_open_list(key);
    for (uint32_t i = 0; i < count; i++) {
        reply_number(NULL, words[i]);
    }
    reply_close();
}

static inline void reply_explanation(const char *key, const slc_explanation *explanation) {
    reply_open_record(key);
    reply_number("stage", explanation->stage);
    reply_number("response", explanation->response);
    reply_text("text", explanation->text);
    reply_close();
}

/* If the result is a failure, adds it as "error" and returns true. */
static inline bool reply_failure(slc_result result) {
    if (slc_failed(result)) {
        char text[256];
        reply_open_record("error");
        reply_number("code", result.code);
        reply_text("text", slc_result_format(result, text, sizeof text));
        reply_close();
    }
    return slc_failed(result);
}

#endif
