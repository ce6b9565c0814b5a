#include "tune/card_meter.h"

#include "base/clock.h"
#include "gpu/nvml.h"

#include <math.h>
#include <poll.h>

enum { FIRST_READING_MILLISECONDS = 5000 };

static MeteredCard *card_of(CardMeter *meter, const json_t *reading)
{
    const char *pci = json_text_at(reading, "pci");
    FOR_EACH (card, meter->cards)
        if (text_equal(card->pci, pci))
            return card;
    double free_share = json_number_at(reading, "free_memory_share");
    MeteredCard *card = LIST_ADD(meter->arena, &meter->cards);
    *card = (MeteredCard){text_copy(meter->arena, pci), {0}, free_share, free_share};
    return card;
}

/* Cards older than Volta have no energy counter, so their energy is summed up from their power. */
static void add_readings(CardMeter *meter, json_t *readings)
{
    FOR_EACH_JSON (reading, readings) {
        MeteredCard *card = card_of(meter, reading);
        Sample sample = {json_number_at(reading, "taken_at") - monotonic_seconds() +
                             running_seconds(),
                         json_number_at(reading, "joules")};
        Sample last = card->joules.count ? card->joules.items[card->joules.count - 1]
                                         : (Sample){sample.at, 0};
        if (isnan(sample.value))
            sample.value = last.value + json_number_at(reading, "watts") * (sample.at - last.at);
        *LIST_ADD(meter->arena, &card->joules) = sample;
        card->least_free_share =
            fmin(card->least_free_share, json_number_at(reading, "free_memory_share"));
    }
    json_decref(readings);
}

CardMeter card_meter_begin(Arena *arena)
{
    CardMeter meter = {arena, .sampler = nvml_start()};
    if (meter.sampler.pid)
        poll(&(struct pollfd){meter.sampler.socket, POLLIN, 0}, 1, FIRST_READING_MILLISECONDS);
    card_meter_look(&meter);
    return meter;
}

void card_meter_look(CardMeter *meter)
{
    if (meter->sampler.pid)
        add_readings(meter, driver_process_receive(&meter->sampler));
}

void card_meter_end(CardMeter *meter)
{
    if (meter->sampler.pid)
        add_readings(meter, driver_process_finish(&meter->sampler, 1));
}

const MeteredCard *metered_card(const CardMeter *meter, const char *pci)
{
    FOR_EACH (card, meter->cards)
        if (text_equal(card->pci, pci) || (!*pci && meter->cards.count == 1))
            return card;
    return NULL;
}

static double joules_at(Samples joules, double at)
{
    for (size_t i = 1; i < joules.count; i++) {
        Sample before = joules.items[i - 1], after = joules.items[i];
        if (before.at <= at && at <= after.at && before.at < after.at)
            return before.value +
                   (after.value - before.value) * (at - before.at) / (after.at - before.at);
    }
    return NAN;
}

/* The first reading of a second card comes a moment after the trial has begun. */
double card_watts(const MeteredCard *card, double from, double to)
{
    double first = card->joules.items[0].at, last = card->joules.items[card->joules.count - 1].at;
    if (fmax(first - from, 0) + fmax(to - last, 0) > (to - from) / 4)
        return NAN;
    from = fmax(from, first);
    to = fmin(to, last);
    double watts = (joules_at(card->joules, to) - joules_at(card->joules, from)) / (to - from);
    return watts > 0 && isfinite(watts) ? watts : NAN;
}
