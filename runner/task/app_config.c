#include "task/app_config.h"

#include "xml/fields.h"

static const Field gpu_versions_fields[] = {
    {"gpu_usage", FIELD_REAL, offsetof(Usage, gpu_count)},
    {"cpu_usage", FIELD_REAL, offsetof(Usage, avg_ncpus)},
    {0},
};

static const Field override_fields[] = {
    {"cmdline", FIELD_TEXT, offsetof(Usage, cmdline)},
    {"avg_ncpus", FIELD_REAL, offsetof(Usage, avg_ncpus)},
    {"ngpus", FIELD_REAL, offsetof(Usage, gpu_count)},
    {0},
};

static bool apply_app(Arena *arena, const XmlNode *app, Usage *usage, Error *error)
{
    Usage stated = {0};
    if (!fields_read(arena, xml_child(app, "gpu_versions"), gpu_versions_fields, &stated, error))
        return false;
    if (*usage->gpu_type && stated.gpu_count > 0 && stated.avg_ncpus > 0) {
        usage->gpu_count = stated.gpu_count;
        usage->avg_ncpus = stated.avg_ncpus;
    }
    return true;
}

static bool apply_version(Arena *arena, const XmlNode *version, Usage *usage, Error *error)
{
    Usage stated = {0};
    if (!fields_read(arena, version, override_fields, &stated, error))
        return false;
    if (!is_empty(stated.cmdline))
        usage->cmdline = stated.cmdline;
    if (stated.avg_ncpus > 0)
        usage->avg_ncpus = stated.avg_ncpus;
    if (stated.gpu_count > 0)
        usage->gpu_count = stated.gpu_count;
    return true;
}

bool app_config_apply(Arena *arena, const XmlNode *config, AppVersion *version, Error *error)
{
    FOR_EACH_CHILD (node, config)
        if (xml_is(node, "app") && text_equal(xml_text(arena, node, "name"), version->app_name) &&
            !apply_app(arena, node, &version->usage, error))
            return false;
    FOR_EACH_CHILD (node, config)
        if (xml_is(node, "app_version") &&
            text_equal(xml_text(arena, node, "app_name"), version->app_name) &&
            text_equal(xml_text(arena, node, "plan_class"), version->usage.plan_class) &&
            !apply_version(arena, node, &version->usage, error))
            return false;
    return true;
}
