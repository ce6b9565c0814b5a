/* These functions do the arithmetic of the search. One file implements them for each device. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { CHUNK_BINS = 256 };

/* Each gives 0, or an error number for boinc_finish. */
int backend_open(const float *samples, int count);
/* Computes the Fourier power of CHUNK_BINS bins, from `first_bin` on. */
int backend_powers(int first_bin, float *powers);
void backend_close(void);

#ifdef __cplusplus
}
#endif
