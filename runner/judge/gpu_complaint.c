#include "judge/gpu_complaint.h"

/* The first row that fits a line counts. The line is in lower case, with a space at both ends. */
static const struct {
    const char *patterns;
    GpuComplaint complaint;
} kinds[] = {
    {"*libcuda.so*|*/dev/nvidia*|*/dev/dri/*|*/dev/kfd*", COMPLAINT_NO_DEVICE},
    /* A file may have any name, a disk is a device too, and an app may go on without a GPU. */
    {"*no such file*|*file not found*|* open *|* opening *|*space left*|*checkpoint*|*usage:*|"
     "*unknown option*|*using*cpu*|*on the cpu*",
     COMPLAINT_UNRELATED},
    {"* no device*|* no gpu*|* no * device*|* no * gpu*|* no opencl*|* no cuda*|*no_device*|"
     "*nodevice*|*device*not[ _]found*|*gpu*not found*|*device*available*|*gpu*available*|"
     "*find*device*|*find*gpu*|*acquire*device*|*select*device*|*invalid device *|"
     "*getdevice*|*get_opencl_ids*|*opencl*platform*|*getplatform*|* no *platform*|*-1001*|"
     "*platform*not[ _]found*|*find*platform*|*cuinit*|*initiali[sz]*opencl*|*initiali[sz]*cuda*|"
     "*opencl*initiali[sz]*|*cuda*initiali[sz]*|*driver version*|* no *driver*",
     COMPLAINT_NO_DEVICE},
    {"*opencl*|*cuda*|*gpu*|*device*|*platform*|* cl_*|*clcreate*|*clget*|* hip*|*nvml*",
     COMPLAINT_ABOUT_GPU},
};

static GpuComplaint kind_of_line(Arena *arena, const char *line)
{
    const char *text = text_format(arena, " %s ", text_lower(arena, line));
    FOR_EACH_ROW (kind, kinds)
        if (matches_any(kind->patterns, text))
            return kind->complaint;
    return COMPLAINT_NONE;
}

/* A later line with a cause of its own shows that the app got past the earlier ones. A line that
 * says no more than "failed" leaves them standing. */
GpuComplaint gpu_complaint_in(const char *reason)
{
    SCOPED_ARENA(scratch);
    GpuComplaint standing = is_empty(reason) ? COMPLAINT_NONE : COMPLAINT_UNRELATED;
    FOR_EACH (line, text_split(&scratch, text_replace(&scratch, reason, " / ", "\n"), "\n")) {
        GpuComplaint kind = kind_of_line(&scratch, *line);
        if (kind == COMPLAINT_UNRELATED || kind > standing)
            standing = kind;
    }
    return standing;
}
