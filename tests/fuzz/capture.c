/* Replays any bytes as a capture. The records' sizes and checksums are mended first, so that
 * mutations reach the code behind them. */
#include "engine/record/capture_format.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/tape.h"

static void mend_records(const tape *file) {
    const size_t frame = RECORD_HEAD_SIZE + RECORD_TAIL_SIZE;
    const bool is_first = file->size > CAPTURE_MAGIC_SIZE && file->bytes[CAPTURE_MAGIC_SIZE] == 1;
    for (size_t at = is_first ? FIRST_HEADER_SIZE : CAPTURE_HEADER_SIZE; at + frame < file->size;) {
        uint8_t *head = file->bytes + at, *body = head + RECORD_HEAD_SIZE;
        const size_t left = file->size - at - frame;
        const uint32_t size = (uint32_t)(load_le32(head) < left ? load_le32(head) : left);
        store_le32(head, size);
        store_le32(head + 4, ~size);
        store_le64(body + size, slc_capture_checksum(body, size));
        at += size + frame;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tape file = {0};
    slc_replay *replay = NULL;
    if (size == 0 || !tape_write(&(slc_bytes){data, size}, &file)) {
        return 0;
    }
    /* One input in eight is left as it is, for the framing's own checks. */
    if (size % 8 != 1) {
        mend_records(&file);
    }
    slc_result result = slc_replay_open(&(slc_replay_desc){tape_read, .context = &file}, &replay);
    for (slc_replayed_step step = {0}; !slc_failed(result) && step.state == SLC_REPLAY_STEPPED;) {
        result = slc_replay_step(replay, &step);
    }
    slc_replay_close(replay);
    free(file.bytes);
    return 0;
}
