/* Reads the energy and the free memory of NVIDIA's cards during one trial. */
#pragma once

#include "base/child.h"
#include "tune/rates.h"

typedef struct {
    const char *pci;
    Samples joules;
    double first_free_share, least_free_share;
} MeteredCard;

typedef struct {
    Arena *arena;
    Child sampler;
    LIST(MeteredCard) cards;
} CardMeter;

/* It returns with the first reading, which shows the cards as they are without the task. */
CardMeter card_meter_begin(Arena *arena);
void card_meter_look(CardMeter *meter);
void card_meter_end(CardMeter *meter);
/* `pci` may be "" on a host with one card. It gives NULL for a card that was not read. */
const MeteredCard *metered_card(const CardMeter *meter, const char *pci);
/* Gives NAN if the readings do not cover that time, which is on the clock of `running_seconds`. */
double card_watts(const MeteredCard *card, double from, double to);
