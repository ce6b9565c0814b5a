/* The input is a module's image. It is also taken as the name of a kernel. */
#include "fuzz.h"

#include "bundle/scrub_image.h"
#include "cuda_image/image.h"
#include "recording/titles.h"

static void check_kernel(const CudaImage *image, const char *kernel)
{
    ImageParameter parameters[8];
    size_t count;
    image_kernel_traits(image, kernel);
    if (!image_parameters(image, kernel, parameters, COUNT_OF(parameters), &count))
        return;
    REQUIRE(image_has_kernel(image, kernel));
    REQUIRE(count <= COUNT_OF(parameters));
    for (size_t i = 1; i < count; i++)
        REQUIRE(parameters[i].offset >= parameters[i - 1].offset + parameters[i - 1].size);
}

static void check_image(Bytes bytes, unsigned capability)
{
    CudaImage *image = image_open(bytes.start, bytes.size, capability);
    if (!image)
        return;
    size_t count;
    const ImageVariable *variables = image_variables(image, &count);
    for (size_t i = 1; i < count; i++)
        REQUIRE(strcmp(variables[i - 1].name, variables[i].name) < 0);
    REQUIRE(*image_contents_text(image));
    check_kernel(image, "k");
    image_close(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);

    static const Treatment treatment = {.removed = PRIVATE_LIKELY_NAME};
    Scrubber scrubber = scrubber_new(&arena, privacy_new(&arena));
    Bytes input = {data, size};
    check_image(input, 90);
    check_image(scrub_image(&arena, &(ImageScrub){&scrubber, &treatment, .name = "it"}, input), 0);
    REQUIRE(symbol_title(&arena, text_slice(&arena, (const char *)data, size)));
    return 0;
}
