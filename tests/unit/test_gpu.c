#include "gpu/readings.h"
#include "unit.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

/* The probes are not in the runner's library, so this file of theirs is compiled in. It needs only
 * the shared memory and the two functions below. */
#include "probe/device_time.c" /* NOLINT(bugprone-suspicious-include) */

static ProbeMemory own_memory;
ProbeMemory *shared = &own_memory;

CounterId counter_named(CounterKind kind, const char *name)
{
    (void)name;
    return kind;
}

void record_span(CounterId name, uint64_t start, uint64_t end, uint32_t track, CallKind kind,
                 bool on_device)
{
    (void)name, (void)start, (void)end, (void)track, (void)kind, (void)on_device;
}

TEST(overlapping_work_is_busy_time_once)
{
    static bool busy[200000];
    uint64_t expected = 0, seed = 1;
    for (uint64_t now = 0; now < COUNT_OF(busy) - 1000; now += 20) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        uint64_t start = now + (seed >> 33) % 500,
                 end = start + (seed >> 50) % (seed >> 60 ? 15 : 300);
        record_copy_time(start, end, 0);
        for (uint64_t at = start; at < end; at++) {
            expected += !busy[at];
            busy[at] = true;
        }
        assert_int_equal(shared->busy_ns, expected);
    }
}

TEST(each_drivers_fdinfo_is_read)
{
    SCOPED_ARENA(arena);
    DrmClient amd = drm_client_parse(
        &arena, "pos:\t0\ndrm-driver:\tamdgpu\ndrm-pdev:\t0000:08:00.0\ndrm-client-id:\t17\n"
                "drm-memory-vram:\t2048 KiB\ndrm-memory-gtt: \t1 MiB\ndrm-engine-gfx:\t100 ns\n"
                "drm-engine-compute:\t900 ns\ndrm-engine-dma:\t5000 ns\n");
    assert_string_equal(amd.pci, "0000:08:00.0");
    assert_true(amd.work == 1000);
    assert_true(isnan(amd.clock));
    assert_true(amd.memory_bytes == 3 << 20);
    DrmClient intel = drm_client_parse(
        &arena, "drm-driver:\ti915\ndrm-engine-render:\t70 ns\ndrm-engine-video:\t9 ns\n"
                "drm-engine-capacity-video:\t2\n");
    assert_true(intel.work == 70);
    DrmClient xe = drm_client_parse(
        &arena, "drm-driver:\txe\ndrm-total-vram0:\t9 KiB\ndrm-resident-vram0:\t4 KiB\n"
                "drm-cycles-rcs:\t5\ndrm-total-cycles-rcs:\t800\ndrm-cycles-bcs:\t99\n"
                "drm-cycles-ccs:\t6\ndrm-total-cycles-ccs:\t800\n");
    assert_true(xe.work == 11);
    assert_true(xe.clock == 800);
    assert_true(xe.memory_bytes == 4096);
    assert_true(isnan(drm_client_parse(&arena, "pos:\t0\ndrm-driver:\tradeon\nodd").work));
}

/* xe's clock commonly runs at 19.2 MHz, so a second of work is far fewer cycles than nanoseconds.
 */
static GpuUse after_two_xe_readings(Arena *arena, double first_work, double second_work)
{
    GpuMonitor monitor = {.arena = arena, .seen.worked_at = NAN};
    add_drm_reading(&monitor, &(DrmClient){"xe", "0000:03:00.0", "3", first_work, 7e9, 0}, 100);
    add_drm_reading(&monitor, &(DrmClient){"xe", "0000:03:00.0", "3", second_work, 7.0192e9, 0},
                    101);
    return monitor.seen;
}

TEST(cycles_are_turned_into_time)
{
    SCOPED_ARENA(arena);
    GpuUse half_busy = after_two_xe_readings(&arena, 0, 9.6e6);
    assert_true(half_busy.seen_working);
    assert_true(half_busy.cards.items[0].utilisation == 0.5);
    assert_true(half_busy.worked_at == 101);
    assert_false(after_two_xe_readings(&arena, 0, 0.04 * 19.2e6).seen_working);
}

TEST(work_before_the_first_reading_is_not_recent)
{
    SCOPED_ARENA(arena);
    GpuUse idle = after_two_xe_readings(&arena, 9.6e6, 9.6e6);
    assert_true(idle.seen_working);
    assert_true(isnan(idle.worked_at));
}

/* This gives one reading of a card that is 68 % busy. The app has pid 7. */
static GpuUse after_nvml_reading(Arena *arena, int listed_pid, double utilisation)
{
    GpuMonitor monitor = {.arena = arena, .seen = {.worked_at = NAN, .card_busy_at = NAN}};
    *LIST_ADD(arena, &monitor.nvidia_pids) = 7;
    add_nvml_readings(&monitor,
                      json_pack("[{s:s s:s s:f s:f s:[{s:i s:o}]}]", "pci", "0000:01:00.0", "name",
                                "card", "taken_at", 50.0, "utilisation", 0.68, "processes", "pid",
                                listed_pid, "utilisation", json_known_real(utilisation)));
    return monitor.seen;
}

TEST(the_cards_load_stands_in_only_where_work_has_no_owner)
{
    SCOPED_ARENA(arena);
    GpuUse own = after_nvml_reading(&arena, 7, 0.68);
    assert_true(own.worked_at == 50);
    assert_true(isnan(own.card_busy_at));
    GpuUse in_container = after_nvml_reading(&arena, 4711, 0.68);
    assert_true(isnan(in_container.worked_at));
    assert_true(in_container.card_busy_at == 50);
    assert_true(in_container.card_load == 0.68);
    assert_true(after_nvml_reading(&arena, 7, NAN).card_busy_at == 50);
}

TEST(a_load_that_was_read_soon_after_a_stop_says_nothing_about_it)
{
    SCOPED_ARENA(arena);
    GpuMonitor own = {.seen = after_nvml_reading(&arena, 7, 0.68)};
    assert_true(gpu_monitor_load_since(&own, 47) == 0.68);
    assert_true(isnan(gpu_monitor_load_since(&own, 48)));
    GpuMonitor in_container = {.seen = after_nvml_reading(&arena, 4711, 0.68)};
    assert_true(gpu_monitor_load_since(&in_container, 48) == 0.68);
    assert_true(isnan(gpu_monitor_load_since(&in_container, 49)));
}

TEST(the_load_of_other_programs_is_not_that_of_a_stopped_app)
{
    SCOPED_ARENA(arena);
    GpuMonitor monitor = {.seen = after_nvml_reading(&arena, 7, 0)};
    monitor.seen.worked_at = 46;
    assert_true(gpu_monitor_load_since(&monitor, 45) == 0);
}

static void send_amid_printing(FILE *channel)
{
    dprintf(STDOUT_FILENO, "{\"joules\": 1}\nA driver's warning without a newline");
    driver_process_send(channel, json_pack("{s:f}", "joules", 123456789012.345));
}

TEST(what_a_driver_prints_is_no_message)
{
    Child child = driver_process_start(send_amid_printing, (Words){0});
    AUTO_JSON json_t *messages = driver_process_finish(&child, 20);
    assert_int_equal(json_array_size(messages), 1);
    assert_true(json_number_at(json_array_get(messages, 0), "joules") == 123456789012.345);
}

/* The second message is completed only once the parent has asked the child to finish. */
static void send_in_pieces(FILE *channel)
{
    fputs("[1]\n[2", channel);
    fflush(channel);
    poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
    fputs(",3]\n[4]", channel);
    fflush(channel);
}

TEST(half_a_message_waits_for_its_other_half)
{
    Child child = driver_process_start(send_in_pieces, (Words){0});
    assert_int_equal(poll(&(struct pollfd){child.socket, POLLIN, 0}, 1, 20000), 1);
    AUTO_JSON json_t *first = driver_process_receive(&child);
    AUTO_JSON json_t *nothing = driver_process_receive(&child);
    AUTO_JSON json_t *rest = driver_process_finish(&child, 20);
    assert_int_equal(json_array_size(first), 1);
    assert_int_equal(json_array_size(nothing), 0);
    assert_int_equal(json_array_size(rest), 1);
    assert_int_equal(json_array_size(json_array_get(rest, 0)), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_work_is_busy_time_once),
        cmocka_unit_test(each_drivers_fdinfo_is_read),
        cmocka_unit_test(cycles_are_turned_into_time),
        cmocka_unit_test(work_before_the_first_reading_is_not_recent),
        cmocka_unit_test(the_cards_load_stands_in_only_where_work_has_no_owner),
        cmocka_unit_test(a_load_that_was_read_soon_after_a_stop_says_nothing_about_it),
        cmocka_unit_test(the_load_of_other_programs_is_not_that_of_a_stopped_app),
        cmocka_unit_test(what_a_driver_prints_is_no_message),
        cmocka_unit_test(half_a_message_waits_for_its_other_half)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
