/* Writes texts, and puts the layer rules' refusals into words. */
#include "engine/diagnose/explain.h"

#include "filters/rules.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void slc_text_append(char *text, const char *format, ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, SLC_TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

bool slc_explain_stop(slc_explanation *explanation, slc_stage stage, slc_cause cause,
                      const char *format, ...) {
    explanation->stage = stage;
    explanation->cause = cause;
    explanation->response = SLC_RESPONSE_IGNORE;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(explanation->text, sizeof explanation->text, format, arguments);
    va_end(arguments);
    return true;
}

bool slc_explain_back_face(slc_explanation *explanation, uint32_t triangle) {
    return slc_explain_stop(explanation, SLC_STAGE_GEOMETRY, SLC_CAUSE_BACK_FACE,
                            "the shapes overlap, but triangle %" PRIu32
                            " is one-sided and the other "
                            "shape's centre is behind it; it has sunk through, or the mesh needs "
                            "the other winding or `two_sided`",
                            triangle);
}

static void append_lack(char *text, const slc_rules *rules, const char *refuser,
                        const char *refused, slc_layer refused_layer) {
    slc_text_append(text, "%s%s's mask lacks %s's group %s", text[0] ? ", and " : "", refuser,
                    refused,
                    slc_rules_bits_name(rules, slc_layer_unpack(refused_layer).group).text);
}

bool slc_explain_layers(const slc_rules *rules, slc_layer a, slc_layer b, const char *name_a,
                        const char *name_b, slc_explanation *explanation) {
    if (slc_rules_response(rules, a, b) != SLC_RESPONSE_IGNORE) {
        return false;
    }
    slc_name layer_a = slc_rules_layer_name(rules, a), layer_b = slc_rules_layer_name(rules, b);
    if (rules->route == ROUTE_TABLE) {
        return slc_explain_stop(explanation, SLC_STAGE_LAYER, SLC_CAUSE_LAYER_TABLE,
                                "%s and %s are set to ignore in the layer table", layer_a.text,
                                layer_b.text);
    }
    bool a_refuses = slc_rules_stance(rules, a, b) == SLC_RESPONSE_IGNORE;
    bool b_refuses = slc_rules_stance(rules, b, a) == SLC_RESPONSE_IGNORE;
    if (rules->route == ROUTE_CUSTOM) {
        return slc_explain_stop(
            explanation, SLC_STAGE_LAYER, SLC_CAUSE_LAYER_CALLBACK,
            "the rules' callback answers ignore for %s against %s%s",
            a_refuses ? layer_a.text : layer_b.text, a_refuses ? layer_b.text : layer_a.text,
            a_refuses == b_refuses ? "" : ", though not the other way round; the lesser holds");
    }
    char text[SLC_TEXT_SIZE] = "";
    if (a_refuses) {
        append_lack(text, rules, name_a, name_b, b);
    }
    if (b_refuses) {
        append_lack(text, rules, name_b, name_a, a);
    }
    return slc_explain_stop(explanation, SLC_STAGE_LAYER, SLC_CAUSE_LAYER_MASK, "%s", text);
}
