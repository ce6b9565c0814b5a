/* Puts the modules where nvcc would, so that the recorder finds them as it does in a real app. */
#include "job.h"

__asm__(".pushsection .nv_fatbin, \"a\"\n"
        ".balign 8\n"
        "fatbin: .incbin \"" FATBIN "\"\n"
        ".section .rodata\n"
        ".globl texture_ptx\n"
        "texture_ptx: .incbin \"" TEXTURE_PTX "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char fatbin[] __attribute__((visibility("hidden")));

__attribute__((section(".nvFatBinSegment")))
const FatbinWrapper wrapper = {WRAPPER_MAGIC, 1, fatbin, NULL};
const bool is_for_emulator = IS_FOR_EMULATOR;
