/* Finds what a launch has changed, by reading the buffers before and after it. */
#include "faulty.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_READ = 256 << 20 };

typedef struct {
    CUdeviceptr address;
    size_t size;
    uint32_t *before;
} Memory;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Memory *memories;
static size_t count;

void forget_memory(CUdeviceptr address, size_t size)
{
    pthread_mutex_lock(&lock);
    for (size_t i = count; i-- > 0;) {
        Memory *memory = &memories[i];
        if (memory->address < address + size && address < memory->address + memory->size) {
            free(memory->before);
            *memory = memories[--count];
        }
    }
    pthread_mutex_unlock(&lock);
}

void note_memory(CUdeviceptr address, size_t size)
{
    forget_memory(address, size); /* It may have gone with its context. */
    pthread_mutex_lock(&lock);
    memories = reallocate(memories, (count + 1) * sizeof *memories);
    memories[count++] = (Memory){address, size, NULL};
    pthread_mutex_unlock(&lock);
}

bool is_device_memory(CUdeviceptr address)
{
    bool is_found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++)
        is_found |= address - memories[i].address < memories[i].size;
    pthread_mutex_unlock(&lock);
    return is_found;
}

static uint32_t *content_of(const Memory *memory)
{
    uint32_t *words = memory->size <= LARGEST_READ ? reallocate(NULL, memory->size) : NULL;
    if (words && !real.cuMemcpyDtoH_v2(words, memory->address, memory->size))
        return words;
    free(words);
    return NULL;
}

void remember_memory(void)
{
    real.cuCtxSynchronize();
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++)
        memories[i].before = content_of(&memories[i]);
    pthread_mutex_unlock(&lock);
}

/* The word is chosen by its value, so that it is the same wherever the buffers lie. */
bool flip_changed_bit(void)
{
    CUdeviceptr chosen = 0;
    uint64_t lowest = UINT64_MAX;
    uint32_t value = 0;
    real.cuCtxSynchronize();
    pthread_mutex_lock(&lock);
    for (size_t index = 0; index < count; index++) {
        Memory *memory = &memories[index];
        uint32_t *after = memory->before ? content_of(memory) : NULL;
        bool has_changed = after && memcmp(after, memory->before, memory->size) != 0;
        for (size_t i = 0; has_changed && i < memory->size / sizeof value; i++) {
            if (after[i] != memory->before[i] && seeded_hash(after[i]) < lowest) {
                lowest = seeded_hash(value = after[i]);
                chosen = memory->address + i * sizeof value;
            }
        }
        free(after);
        free(memory->before);
        memory->before = NULL;
    }
    pthread_mutex_unlock(&lock);
    value ^= 1U << (20 + lowest % 8);
    return chosen && !real.cuMemcpyHtoD_v2(chosen, &value, sizeof value) &&
           !real.cuCtxSynchronize();
}
