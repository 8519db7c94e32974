/* Channels: a scheme of block and touch responses on the filter words. */
#include "base/result.h"

#include <sluice/query_filter.h>

#define IGNORE_MASK_SHIFT 26u
#define CHANNEL_SHIFT 21u
#define CHANNEL_COUNT 32u

slc_result slc_channel_pack(const slc_channel_desc *desc, slc_filter_words *words) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(words);
    if (desc->channel >= CHANNEL_COUNT) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "channel", "is not below 32");
    }
    if (desc->ignore_mask >> (32 - IGNORE_MASK_SHIFT)) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "ignore_mask", "does not fit in 6 bits");
    }
    if (desc->flags >> CHANNEL_SHIFT) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "flags", "does not fit in 21 bits");
    }
    *words = (slc_filter_words){{
        desc->owner,
        ~(desc->ignores | desc->touches),
        desc->touches & ~desc->ignores,
        desc->ignore_mask << IGNORE_MASK_SHIFT | desc->channel << CHANNEL_SHIFT | desc->flags,
    }};
    return result_ok();
}

slc_channel_desc slc_channel_unpack(slc_filter_words words) {
    return (slc_channel_desc){
        .owner = words.word[0],
        .channel = (words.word[3] >> CHANNEL_SHIFT) % CHANNEL_COUNT,
        .ignores = ~(words.word[1] | words.word[2]),
        .touches = words.word[2] & ~words.word[1],
        .ignore_mask = words.word[3] >> IGNORE_MASK_SHIFT,
        .flags = words.word[3] & ((1u << CHANNEL_SHIFT) - 1),
    };
}

/* What one side alone says about the other. */
static slc_response stance(slc_filter_words own_words, slc_filter_words other_words) {
    slc_channel_desc own = slc_channel_unpack(own_words), other = slc_channel_unpack(other_words);
    if (own.ignore_mask & other.ignore_mask || own.ignores >> other.channel & 1) {
        return SLC_RESPONSE_IGNORE;
    }
    return own.touches >> other.channel & 1 ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK;
}

slc_response slc_channel_get_response(slc_filter_words a, slc_filter_words b) {
    slc_response ab = stance(a, b), ba = stance(b, a);
    return ab < ba ? ab : ba;
}

slc_response slc_channel_get_query_response(slc_filter_words query, slc_filter_words body) {
    if (query.word[0] != SLC_CHANNEL_OBJECTS) {
        return slc_channel_get_response(query, body);
    }
    return stance(query, body) == SLC_RESPONSE_IGNORE ? SLC_RESPONSE_IGNORE : SLC_RESPONSE_DEFAULT;
}
