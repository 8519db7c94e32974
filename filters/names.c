/* Names layers, trees and group bits for messages. */
#include "filters/rules.h"

#include "base/platform/compiler.h"

#include <inttypes.h>
#include <stdio.h>

/* Leaves room in a name for the bits that go with it. */
#define LONGEST_HOST_NAME 40

/* How much of a host's name to print. The cut never falls inside a UTF-8 character. */
static int shown_length(const char *name) {
    size_t length = strlen(name);
    if (length > LONGEST_HOST_NAME) {
        length = LONGEST_HOST_NAME;
        while (length > 0 && ((unsigned char)name[length] & 0xC0u) == 0x80u) {
            length--;
        }
    }
    return (int)length;
}

static slc_name name_or_number(const char *given, const char *noun, uint64_t number) {
    slc_name name;
    if (given) {
        (void)snprintf(name.text, sizeof name.text, "%.*s", shown_length(given), given);
    } else {
        (void)snprintf(name.text, sizeof name.text, "%s %" PRIu64, noun, number);
    }
    return name;
}

static const char *single_bit_name(const slc_rules *rules, uint32_t bits) {
    bool named = count_bits(bits) == 1 && lowest_bit(bits) < rules->mask.group_name_count;
    return named ? rules->mask.group_names[lowest_bit(bits)] : NULL;
}

static slc_name mask_layer_name(const slc_rules *rules, slc_layer layer) {
    slc_group_mask bits = slc_layer_unpack(layer);
    const char *given = single_bit_name(rules, bits.group);
    slc_name name;
    if (given) {
        (void)snprintf(name.text, sizeof name.text, "%.*s (mask 0x%" PRIX32 ")",
                       shown_length(given), given, bits.mask);
    } else {
        (void)snprintf(name.text, sizeof name.text, "group 0x%" PRIX32 " (mask 0x%" PRIX32 ")",
                       bits.group, bits.mask);
    }
    return name;
}

slc_name slc_rules_layer_name(const slc_rules *rules, slc_layer layer) {
    if (rules->route == ROUTE_MASK) {
        return mask_layer_name(rules, layer);
    }
    const char *given = NULL;
    if (rules->route == ROUTE_TABLE) {
        given = rules->table.layers[layer].name;
    } else if (rules->custom.layer_name) {
        slc_rule_question question = {.layer = layer};
        given = rules->custom.layer_name(&question, rules->custom.context);
    }
    return name_or_number(given, "layer", layer);
}

slc_name slc_rules_tree_name(const slc_rules *rules, uint32_t tree) {
    const char *given = rules->tree_names[tree];
    if (!given) {
        return name_or_number(NULL, "tree", tree);
    }
    slc_name name;
    (void)snprintf(name.text, sizeof name.text, "tree %" PRIu32 " (%.*s)", tree,
                   shown_length(given), given);
    return name;
}

slc_name slc_rules_bits_name(const slc_rules *rules, uint32_t bits) {
    const char *given = single_bit_name(rules, bits);
    slc_name name;
    if (given) {
        (void)snprintf(name.text, sizeof name.text, "0x%" PRIX32 " (%.*s)", bits,
                       shown_length(given), given);
    } else {
        (void)snprintf(name.text, sizeof name.text, "0x%" PRIX32, bits);
    }
    return name;
}
