/* This is the only part of the fixed text that keeps its #includes. */
#pragma once

/* It needs only the C library, and no header of NVIDIA's. */
#include <ctype.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>
