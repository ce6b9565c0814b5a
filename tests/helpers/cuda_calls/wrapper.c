/* Holds one image as nvcc would. With INPUT, the image was linked from that one, which is here too.
 */
#include <stddef.h>

#define IMAGE(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.balign 8\n" #name ": .incbin \"" path "\"\n.popsection");      \
    extern const char name[] __attribute__((visibility("hidden")))

typedef struct {
    int magic, version;
    const void *fatbin, *inputs;
} Wrapper;

IMAGE(fatbin, FATBIN);
#ifdef INPUT
IMAGE(input, INPUT);
const void *inputs[] = {input, NULL};
Wrapper wrappers[] = {{0x466243b1, 1, input, NULL}, {0x466243b1, 2, fatbin, inputs}};
#else
Wrapper wrapper = {0x466243b1, 1, fatbin, NULL};
#endif
