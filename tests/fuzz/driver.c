/* Fuzzes a driver's answer, and an .icd file both as a loader reads it and as a user gives it. */
#include "driver/choice.h"
#include "driver/installed.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    Driver driver = {.api = size % 2 ? API_CUDA : API_OPENCL, .library = "libacme.so"};
    driver_read_answer(&arena, text_slice(&arena, (const char *)data, size), size % 3, &driver);
    REQUIRE((driver.problem != NULL) == (driver.state >= DRIVER_DOES_NOT_LOAD));
    REQUIRE(!driver.problem || driver.remedy);
    REQUIRE(*driver_name(&driver));

    const char *path = scratch_file(&arena, "fuzz.icd", data, size);
    Drivers installed = installed_opencl_drivers(
        &arena,
        WORDS(&arena, text_format(&arena, "OCL_ICD_VENDORS=%s", path), "OCL_ICD_FILENAMES="));
    REQUIRE(installed.count == 1);
    REQUIRE(*installed.items[0].library || installed.items[0].problem);

    OpenclChoice choice;
    if (opencl_choose(&arena, path, (Words){0}, &choice, IGNORED_ERROR))
        REQUIRE(!strpbrk(choice.drivers.items[0].library, "\r\n"));
    return 0;
}
