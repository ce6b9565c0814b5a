#include "inquiry/cuda_drivers.h"

#include "base/path.h"
#include "base/variables.h"
#include "base/write.h"
#include "cuda_image/driver_api.h"
#include "driver/survey.h"
#include "inquiry/cuda_code.h"
#include "player/launch_checksums.h"

#include <string.h>

#define DEVICE_PREFIX "device:"
#define VISIBLE_DEVICES "CUDA_VISIBLE_DEVICES"

typedef LIST(CudaCard) Cards;

static const char *library_named_by(Arena *arena, const char *given)
{
    const char *path = is_directory(given) ? path_join(arena, given, CUDA_LIBRARY) : given;
    return starts_with(path_name(path), "libcuda") && is_file(path) ? path_absolute(arena, path)
                                                                    : NULL;
}

bool is_cuda_reference(const char *given)
{
    SCOPED_ARENA(scratch);
    /* NVIDIA's folder of libraries may hold its OpenCL driver too. */
    bool has_icd =
        given &&
        paths_matching(&scratch, path_join(&scratch, glob_escape(&scratch, given), "*.icd")).count;
    return given && !has_icd &&
           (text_equal(given, FROM_PTX) || starts_with(given, DEVICE_PREFIX) ||
            library_named_by(&scratch, given) || is_launch_checksums(given));
}

static bool ask_for_cards(Arena *arena, Words variables, const char *title, Cards *cards,
                          Error *error)
{
    const Driver *driver =
        survey_drivers(arena, WORDS(arena, API_CUDA), NULL, &(DriverUser){.variables = variables})
            .items;
    *cards = (Cards){0};
    if (driver->problem)
        return FAIL(error, CAUSE_CANNOT_START, "%s", driver_problem_text(arena, driver));
    FOR_EACH (platform, driver->platforms)
        FOR_EACH (device, platform->devices)
            *LIST_ADD(arena, cards) =
                (CudaCard){text_format(arena, "device %ld (%s)", device->number, device->name),
                           device->name, driver->path, device->number, device->capability};
    return cards->count || FAIL(error, CAUSE_CANNOT_START,
                                "%s offers no CUDA device; see `boinc-replay doctor`", title);
}

static bool check_number(Cards cards, long number, Error *error)
{
    return (number >= 0 && (size_t)number < cards.count) ||
           FAIL(error, CAUSE_CANNOT_START, "there is no CUDA device %ld; the driver offers %zu",
                number, cards.count);
}

static bool read_device_number(const char *given, Cards cards, long *number, Error *error)
{
    if (!parse_integer(given + strlen(DEVICE_PREFIX), number))
        return FAIL(error, CAUSE_USAGE, "--reference %s: a number must follow " DEVICE_PREFIX,
                    given);
    return check_number(cards, *number, error);
}

/* A library's own folder has those that it loads later, such as the compiler of PTX. */
static Words with_library(Arena *arena, Words variables, const char *folders)
{
    const char *path = variable_value(variables, "LD_LIBRARY_PATH");
    Words changed = words_copy(arena, variables);
    variables_put(arena, &changed,
                  text_format(arena, "LD_LIBRARY_PATH=%s%s%s", folders, is_empty(path) ? "" : ":",
                              is_empty(path) ? "" : path));
    return changed;
}

bool check_cuda_reference(Inquiry *inquiry, const char *given, Error *error)
{
    SCOPED_ARENA(scratch);
    Cards cards;
    long number;
    if (!given || text_equal(given, FROM_PTX) || library_named_by(&scratch, given))
        return true;
    if (starts_with(given, DEVICE_PREFIX))
        return ask_for_cards(&scratch, inquiry->suspect->variables, "the driver", &cards, error) &&
               read_device_number(given, cards, &number, error);
    if (is_launch_checksums(given))
        return inquiry->recording ||
               FAIL(error, CAUSE_USAGE,
                    "the checksums in %s belong to one recording; explain that, and not the task",
                    given);
    return FAIL(error, CAUSE_USAGE,
                "the app uses CUDA, so --reference must be ptx, device:N, a libcuda file, a folder "
                "with " CUDA_LIBRARY ", or a file from `play --checksums`; %s is none of them",
                given);
}

/* A player uses the first device that it sees. The user may have hidden some already. */
static PlayerDriver driver_of_card(Arena *arena, Words variables, Cards cards, const CudaCard *card)
{
    PlayerDriver driver = {card->name, .variables = words_copy(arena, variables)};
    const char *visible = variable_value(variables, VISIBLE_DEVICES);
    Words shown = text_split(arena, visible ? visible : "", ",");
    const char *identity = (size_t)card->number < shown.count
                               ? shown.items[card->number]
                               : text_format(arena, "%ld", card->number);
    if (cards.count > 1)
        variables_put(arena, &driver.variables,
                      text_format(arena, VISIBLE_DEVICES "=%s", identity));
    return driver;
}

/* An app may ignore the device that it is given, and the recording shows which model it took. */
static long suspect_number(const Inquiry *inquiry, Cards cards, SuspectChoice choice)
{
    const char *recorded = recording_facts(inquiry->recording)->device;
    if (choice.is_certain || (size_t)choice.device >= cards.count ||
        text_equal(cards.items[choice.device].model, recorded))
        return choice.device;
    FOR_EACH (card, cards)
        if (text_equal(card->model, recorded))
            return card->number;
    return choice.device;
}

static bool choose_library(Inquiry *inquiry, const char *given, Error *error)
{
    Arena *arena = inquiry->arena;
    const char *library = library_named_by(arena, given), *folders = path_directory(arena, library);
    if (!text_equal(path_name(library), CUDA_LIBRARY)) {
        const char *links = path_join(arena, inquiry->experiment->temporary, "reference");
        if (!make_directories(links, 0777, error) ||
            !make_symbolic_link(library, path_join(arena, links, CUDA_LIBRARY), error))
            return false;
        folders = text_format(arena, "%s:%s", links, folders);
    }
    PlayerDriver driver = {text_format(arena, "the reference %s", given),
                           .variables = with_library(arena, inquiry->suspect->variables, folders)};
    Cards cards;
    if (!ask_for_cards(arena, driver.variables, driver.name, &cards, error))
        return false;
    CudaCard card = cards.items[0];
    if (!same_file(card.library, library))
        return FAIL(error, CAUSE_CANNOT_START, "%s is no library that can be loaded here", library);
    card.name = driver.name;
    card.number = inquiry->cuda.cards.items->number;
    *LIST_ADD(arena, &inquiry->cuda.cards) = card;
    inquiry->reference = ARENA_COPY(arena, driver);
    return true;
}

static bool choose_checksums(Inquiry *inquiry, const char *given, Error *error)
{
    LaunchChecksums *checksums = arena_alloc(inquiry->arena, sizeof *checksums);
    inquiry->cuda.checksums = checksums;
    return launch_checksums_read(inquiry->arena, given, inquiry->recording, checksums, error);
}

static bool choose_ptx(Inquiry *inquiry, Error *error)
{
    inquiry->reference = ptx_for_recording(inquiry);
    return inquiry->reference ||
           FAIL(error, CAUSE_CANNOT_START,
                "--reference ptx cannot serve, since none of the app's kernels comes with PTX");
}

bool find_cuda_drivers(Inquiry *inquiry, const char *given, SuspectChoice choice, Error *error)
{
    Arena *arena = inquiry->arena;
    Words variables = inquiry->suspect->variables;
    Cards cards;
    if (!ask_for_cards(arena, variables, "the driver", &cards, error))
        return false;
    long number = suspect_number(inquiry, cards, choice), witness = -1;
    if (!check_number(cards, number, error) || (given && starts_with(given, DEVICE_PREFIX) &&
                                                !read_device_number(given, cards, &witness, error)))
        return false;
    PlayerDriver suspect = driver_of_card(arena, variables, cards, &cards.items[number]);
    inquiry->suspect = ARENA_COPY(arena, suspect);
    *LIST_ADD(arena, &inquiry->cuda.cards) = cards.items[number];
    FOR_EACH (card, cards) {
        if (given ? card->number != witness : card->number == number)
            continue;
        PlayerDriver other = driver_of_card(arena, variables, cards, card);
        *LIST_ADD(arena, &inquiry->cuda.cards) = *card;
        if (given)
            inquiry->reference = ARENA_COPY(arena, other);
        else
            *LIST_ADD(arena, &inquiry->others) = other;
    }
    if (!given || witness >= 0)
        return true;
    if (text_equal(given, FROM_PTX))
        return choose_ptx(inquiry, error);
    return library_named_by(arena, given) ? choose_library(inquiry, given, error)
                                          : choose_checksums(inquiry, given, error);
}

const PlayerDriver *driver_from_ptx(Arena *arena, const PlayerDriver *driver, bool is_optimised)
{
    PlayerDriver compiling = *driver;
    compiling.name = is_optimised ? "a build from PTX" : "a build from PTX at -O0";
    compiling.build_options = is_optimised ? FROM_PTX : FROM_PTX_UNOPTIMISED;
    return ARENA_COPY(arena, compiling);
}

const PlayerDriver *ptx_for_recording(Inquiry *inquiry)
{
    KernelCode code = code_of_launches(inquiry);
    return code.has_ptx ? driver_from_ptx(inquiry->arena, inquiry->suspect, !code.is_compiled)
                        : NULL;
}

static const CudaCard *card_of_reference(const Inquiry *inquiry)
{
    FOR_EACH (card, inquiry->cuda.cards)
        if (inquiry->reference && text_equal(card->name, inquiry->reference->name))
            return card;
    return inquiry->cuda.cards.items;
}

bool witness_is_same_model(const Inquiry *inquiry)
{
    return text_equal(card_of_reference(inquiry)->model, inquiry->cuda.cards.items->model);
}

bool witness_is_same_card(const Inquiry *inquiry)
{
    return card_of_reference(inquiry)->number == inquiry->cuda.cards.items->number;
}

bool witness_has_same_library(const Inquiry *inquiry)
{
    return same_file(card_of_reference(inquiry)->library, inquiry->cuda.cards.items->library);
}

const PlayerDriver *independent_witness(const Inquiry *inquiry)
{
    return witness_is_same_card(inquiry) && witness_has_same_library(inquiry) ? NULL
                                                                              : inquiry->reference;
}

bool is_own_cuda_reference(const Inquiry *inquiry)
{
    return inquiry->reference && !inquiry->reference->build_options &&
           !independent_witness(inquiry);
}
