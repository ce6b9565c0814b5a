/* Decides which of the app's writes made the checkpoint that a status tells of. The API does not
 * say, so it goes by their times. */
#pragma once

#include "watch/checkpoint_log.h"
#include "watch/checkpoint_writes.h"

/* Fills in the files, their size, the duration, `status_before`, and `began_at` on the clock of the
 * writes. The names belong to `writes`. If no write fits, it gives false and changes nothing in
 * `checkpoint`.
 */
bool find_checkpoint_files(SlotWrites *writes, unsigned status, ReportedCheckpoint *checkpoint);
