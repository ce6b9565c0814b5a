/* Follows modules and libraries, and their kernels and textures. */
#pragma once

#include "cuda_image/image.h"
#include "probe/cuda_driver/record/memory.h"

typedef struct Module Module;

/* This is what cuLaunch and its kin take from a function. */
typedef struct {
    unsigned block[3], shared_bytes;
    char *values;
    size_t size;
} OldLaunch;

typedef struct Kernel {
    struct Kernel *next;
    Module *module;
    char *name;
    ObjectId id, program; /* It was sent as a kernel of that program. */
    Settings settings;
    /* These are set once the parameters are known. `values` are those of the last launch. */
    ImageParameter *parameters;
    size_t parameter_count, values_size;
    char *values;
    bool has_sent_values;
    OldLaunch old;
} Kernel;

/* This is a module in one context. A library has one for each context that uses it. */
struct Program {
    Program *next;
    Module *module;
    Context *context;
    ObjectId id;
    bool is_used; /* It was used while it could not be sent, so its variables may have changed. */
};

struct Module {
    Module *next;
    void *handle;
    Context *context;  /* This is NULL for a library. */
    const void *bytes; /* This is the image, or NULL if it is not known. */
    size_t size;
    void *own_bytes;
    CudaImage *image;
    Program *programs;
    Kernel *kernels;
    /* An old runtime loads modules by calls that we do not see. The rest is for those. */
    bool is_unseen, has_new_names, has_several_images;
    const void *first_name; /* The app keeps the names near the image. */
};

/* modules.c */
extern Module *modules;
extern bool has_unseen_modules;

Module *add_module(Module module);
/* An unknown handle is taken for a module that was loaded unseen. */
Module *module_of(void *handle);
/* Gives the program that a module's or a library's handle means now, or NULL. */
Program *program_of_handle(void *handle);
Program *program_of(Module *module, Context *context);
void note_name_asked(Module *module, const char *name);
void drop_programs_of(const Context *context);

/* programs.c */
/* Gives NULL if the image is not known, or cannot be read. */
const CudaImage *module_image(Module *module, const Context *context);
/* Sends the program and its variables, but not what those hold. */
bool define_program(Program *program);
/* Sends all that is needed of the program, and gives false if that cannot be done now. */
bool use_program(Program *program);
void name_unsent_program(const Program *program);
/* Gives NULL if the driver has no such variable. */
Buffer *add_variable(Program *program, const char *name);

/* unseen_modules.c sets the module's image, if exactly one has all the names that were asked. */
void find_unseen_image(Module *module, unsigned capability);

/* kernels.c. A handle is a function's or a library kernel's. */
Kernel *kernel_of(const void *handle);
bool find_parameters(Kernel *kernel, const void *handle, const Context *context);
/* Sends the kernel and its settings as far as needed, or else names it as unsupported. */
bool define_kernel(Kernel *kernel, const Program *program);
void free_kernels(Module *module);

/* textures.c. With NULL, it sends those that have a handle instead of a name. */
void send_textures(const Program *program);
