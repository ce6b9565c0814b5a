#include "reproducer/early_write.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "reproducer/reproducer.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"
#include "reproducer_text.h"

#include <inttypes.h>

#define SIZE_IS "blocking_bytes = "

static const char running[] =
    "Running it\n"
    "\n"
    "    " REPRODUCER_COMMAND "\n"
    "\n"
    "It makes a non-blocking write and then a blocking one, in a queue that keeps order. It\n"
    "exits with 0 if both have ended when the second returns, 1 if not, and 2 if it could\n"
    "not try. It takes the first GPU that the loader offers, or else the first other device.\n"
    "With OCL_ICD_VENDORS=FOLDER it sees only the drivers of that folder's .icd files.\n"
    "\n"
    "The rule is in the OpenCL specification, under clEnqueueWriteBuffer, at blocking_write.\n";

bool early_write_reproducer(uint64_t size, Words notes, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    Buffer readme = {0};
    buffer_format(&scratch, &readme, "Reproducer for a blocking write that returns early\n\n");
    FOR_EACH (note, notes)
        buffer_format(&scratch, &readme, "%s\n\n", printable(&scratch, *note));
    buffer_format(&scratch, &readme, "%s", running);
    const char *program = text_replace(&scratch, early_write_c, SIZE_IS "4",
                                       text_format(&scratch, SIZE_IS "%" PRIu64, size));
    return make_new_directory(folder, 0777, error) &&
           file_write(path_join(&scratch, folder, "README"), buffer_text(&readme), 0666, error) &&
           file_write(path_join(&scratch, folder, REPRODUCER_PROGRAM), program, 0666, error);
}
