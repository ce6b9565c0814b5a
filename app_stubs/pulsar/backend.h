/* The arithmetic of the stand-in pulsar search. There is a file of it for each kind of device. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { CHUNK_BINS = 256 };

/* Each gives 0, or an error number for boinc_finish. */
int backend_open(const float *samples, int count);
/* The Fourier power of CHUNK_BINS bins, from `first_bin` on. */
int backend_powers(int first_bin, float *powers);
void backend_close(void);

#ifdef __cplusplus
}
#endif
