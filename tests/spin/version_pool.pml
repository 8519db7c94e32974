/* engine/bodies/version_pool.[ch]: readers pin a version while a writer publishes and reuses versions.
 * No reader may see a version that is being written, and a version must not change under it.
 * Each BREAK_ name removes or misplaces one step, and the check must then fail. */
#define READERS 2
#define VERSIONS 3
#define PUBLICATIONS 3

byte current;
byte pins[VERSIONS];
byte contents[VERSIONS]; /* the publication that it holds */
bool torn[VERSIONS];     /* it is part of the way through being written */
byte published;

active [READERS] proctype reader() {
    byte version, again, seen, before, round;
    for (round : 1 .. 2) {
        before = published;
        version = current;
        do
        :: pins[version]++;
#ifdef BREAK_CHECK_AFTER_PINNING
           again = version;
#else
           again = current;
#endif
           if
           :: again == version -> break
           :: else -> pins[version]--; version = again
           fi
        od;
#ifdef BREAK_UNPIN_LAST
        pins[version]--;
#endif
        atomic { assert(!torn[version]); seen = contents[version] };
        /* It is no older than what was published before the query began. */
        assert(seen >= before);
        assert(!torn[version] && contents[version] == seen);
#ifndef BREAK_UNPIN_LAST
        pins[version]--;
#endif
    }
}

active proctype writer() {
    byte taken, number;
    for (number : 1 .. PUBLICATIONS) {
        taken = 0;
        do
#if defined(BREAK_SKIP_PINNED)
        :: taken != current -> break
#elif defined(BREAK_SKIP_CURRENT)
        :: pins[taken] == 0 -> break
#else
        :: taken != current && pins[taken] == 0 -> break
#endif
        /* Past the last version the real writer allocates another, which no reader has seen. */
        :: else -> taken = (taken + 1) % VERSIONS
        od;
#ifdef BREAK_PUBLISH_LAST
        current = taken;
#endif
        torn[taken] = true;
        contents[taken] = number;
        torn[taken] = false;
        current = taken;
        published = number
    }
}
