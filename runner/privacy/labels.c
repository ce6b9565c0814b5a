#include "privacy/labels.h"

#include "base/escape.h"

#include <ctype.h>
#include <string.h>

#define SPACES " \t\r\n"
#define DIGITS "0123456789"
#define KEY_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-"
#define URL_ENDS SPACES "<>\"'"
#define PATH_ENDS "\r\n\"'<>:;,)"

enum { SHORTEST_TOKEN = 16, LONGEST_LINE_VALUE = 256 };

const Label labels[] = {
    {"authenticator|account_key|weak_auth|password_hash|passwd_hash|login_token|passkey", VALUE_KEY,
     PRIVATE_SECRET, STAND_IN_KEY, NULL},
    {"http_user_passwd|socks5_user_passwd|http_user_name|socks5_user_name", VALUE_TEXT,
     PRIVATE_SECRET, STAND_IN_KEY, NULL},
    {"password|passwd", VALUE_TEXT, PRIVATE_LIKELY_SECRET, STAND_IN_KEY, NULL},
    {"token|auth_token|access_token|api_key", VALUE_TOKEN, PRIVATE_LIKELY_SECRET, STAND_IN_KEY,
     NULL},
    /* These are the last characters of http, https, ftp, socks4, socks5, socks5h and ssh. */
    {"p://|s://|4://|5://|h://", VALUE_URL, PRIVATE_LIKELY_SECRET, STAND_IN_KEY, NULL},

    {"user_name|login|email_addr", VALUE_TEXT, PRIVATE_LIKELY_NAME, ANONYMOUS_USER, NULL},
    {"team_name", VALUE_TEXT, PRIVATE_LIKELY_NAME, ANONYMOUS_TEAM, NULL},
    {"userid|teamid|hostid|user_total_credit|user_expavg_credit|host_total_credit|"
     "host_expavg_credit|user_create_time|host_create_time",
     VALUE_NUMBER, PRIVATE_LIKELY_NAME, "0", NULL},
    {"host_cpid|cross_project_id|external_cpid|email_hash", VALUE_KEY, PRIVATE_LIKELY_NAME,
     STAND_IN_KEY, NULL},
    {"domain_name", VALUE_TEXT, PRIVATE_LIKELY_NAME, ANONYMOUS_HOST, NULL},
    {"ip_addr|external_ip_addr", VALUE_TEXT, PRIVATE_LIKELY_NAME, "127.0.0.1", NULL},
    {"mac_address|product_name|serialnum|uuid", VALUE_TEXT, PRIVATE_LIKELY_NAME, "", NULL},
    {"/home/", VALUE_LINE, PRIVATE_LIKELY_NAME, ANONYMOUS_USER, "/ \t" PATH_ENDS},
    {"/Users/", VALUE_LINE, PRIVATE_LIKELY_NAME, ANONYMOUS_USER, "/" PATH_ENDS},
    {"\\home\\", VALUE_LINE, PRIVATE_LIKELY_NAME, ANONYMOUS_USER, "\\ \t" PATH_ENDS},
    {"\\users\\", VALUE_LINE, PRIVATE_LIKELY_NAME, ANONYMOUS_USER, "\\" PATH_ENDS},
    {"\\users\\\\", VALUE_LINE, PRIVATE_LIKELY_NAME, ANONYMOUS_USER, "\\" PATH_ENDS},
    /* Einstein@Home's results begin with these lines. */
    {"% user: ", VALUE_LINE, PRIVATE_LIKELY_NAME, "0 (" ANONYMOUS_USER ")", "\r\n"},
    {"% host: ", VALUE_LINE, PRIVATE_LIKELY_NAME, "0 (anonymous)", "\r\n"},
    {0},
};

typedef struct {
    Arena *arena;
    const Label *label;
    const char *after;
    LabelledValues values;
} Reading;

/* A program or a script that handles a key has the key's tags around a format, a variable or a
 * pattern. That is no secret, and replacing it would break the program. */
static bool is_placeholder(const char *value)
{
    return matches_any(
               "%s|%.*s|%[0-9]*s|\"*+*\"|'*+*'|${*}|$(*)|{*}|.[*+]|(.[*+]*)|\\\\(.[*]\\\\)|...",
               value) ||
           (*value == '$' && !value[1 + strspn(value + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")]);
}

static bool is_replaced(const char *value, const char *replacement)
{
    return !value[strspn(value, "0.")] || !value[strspn(value, "x")] ||
           text_equal(value, replacement);
}

static void add_value(Reading *reading, const char *start, size_t length, const char *replacement,
                      bool is_private_anywhere)
{
    const char *value = text_slice(reading->arena, start, length);
    if (!is_replaced(value, replacement) && !is_placeholder(value))
        *LIST_ADD(reading->arena, &reading->values) = (LabelledValue){
            (size_t)(start - reading->after), length, replacement, is_private_anywhere};
}

static bool has_shape(ValueShape shape, const char *value, size_t length)
{
    if (shape == VALUE_NUMBER)
        return strspn(value, DIGITS ".e+") >= length;
    return shape == VALUE_TEXT || (strspn(value, KEY_CHARACTERS "+/=.") >= length &&
                                   (shape == VALUE_KEY || length >= SHORTEST_TOKEN));
}

/* Reads the value of an element. If the closing tag is missing, the value counts only if it looks
 * like a secret that was cut short, because a program's usage text may well say "<password> FILE".
 * `next_tag` is how a tag begins, which is "&lt;" in escaped XML. */
static void read_element(Reading *reading, const char *content, const char *next_tag)
{
    const Label *label = reading->label;
    const char *value = content + strspn(content, SPACES);
    bool is_literal = starts_with(value, "<![CDATA[");
    value += is_literal ? strlen("<![CDATA[") : 0;
    const char *stop = strstr(value, is_literal ? "]]>" : next_tag);
    size_t length = strcspn(value, "\r\n");
    if (stop && stop < value + length)
        length = (size_t)(stop - value);
    while (length && strchr(SPACES, value[length - 1]))
        length--;
    const char *rest = value + length + strspn(value + length, SPACES);
    bool is_closed = rest == stop && (is_literal || stop[strlen(next_tag)] == '/');
    if (!is_closed && label->kind & ALL_SECRETS)
        length =
            strspn(value, KEY_CHARACTERS) >= SHORTEST_TOKEN / 2 ? strcspn(value, SPACES "<") : 0;
    if ((is_closed || value == content) && has_shape(label->shape, value, length))
        add_value(reading, value, length, label->replacement, true);
}

/* Reads `name=value` or `name: value`, as in a log, an option or JSON. A key must have a digit in
 * its first half, which tells it from the name of a variable. */
static void read_assignment(Reading *reading)
{
    const Label *label = reading->label;
    /* Folding@home's config.xml has <passkey v="..."/>. */
    size_t attribute =
        matches_any(" v=*| value=*", reading->after) ? strcspn(reading->after, "=") : 0;
    size_t gap = attribute + strspn(reading->after + attribute, "\"':= \t");
    const char *value = reading->after + gap;
    bool is_assigned = strcspn(reading->after, ":=") < gap;
    size_t length = strspn(value, label->shape == VALUE_NUMBER ? DIGITS "." : KEY_CHARACTERS);
    bool fits = label->shape == VALUE_NUMBER
                    ? is_assigned
                    : label->shape != VALUE_TEXT && gap && length >= SHORTEST_TOKEN &&
                          strcspn(value, DIGITS) < length / 2;
    if (fits)
        add_value(reading, value, length, label->replacement, true);
}

static void read_user_of_url(Reading *reading)
{
    const char *user = reading->after, *at = memrchr(user, '@', strcspn(user, "/" URL_ENDS));
    /* The four bytes of such a label turn up by chance in every few hundred megabytes of binary
     * data, so the rest must look like text. */
    if (at && !is_plain_ascii(text_slice(reading->arena, user, (size_t)(at - user))))
        return;
    const char *colon = at ? memchr(user, ':', (size_t)(at - user)) : NULL;
    if (at && !colon && at - user >= SHORTEST_TOKEN)
        add_value(reading, user, (size_t)(at - user), STAND_IN_KEY, true);
    if (!colon)
        return;
    const char *password = text_slice(reading->arena, colon + 1, (size_t)(at - colon - 1));
    if (matches_any("pass|passwd|password", password))
        return;
    add_value(reading, user, (size_t)(colon - user), "0", false);
    add_value(reading, colon + 1, strlen(password), STAND_IN_KEY, true);
}

static void read_query_of_url(Reading *reading)
{
    const char *at = reading->after + strcspn(reading->after, "?" URL_ENDS);
    while (*at && strchr("?&;", *at)) {
        const char *name = text_slice(reading->arena, at + 1, strcspn(at + 1, "=&;" URL_ENDS));
        const char *value = at + 1 + strlen(name);
        value += *value == '=';
        at = value + strcspn(value, "&;" URL_ENDS);
        if (matches_any("*auth|authenticator|key|*[_-]key|apikey|passkey|*token|*secret|pw|pass|"
                        "passw*d|sig|*signature",
                        text_lower(reading->arena, name)))
            add_value(reading, value, (size_t)(at - value), STAND_IN_KEY, true);
    }
}

LabelledValues values_after_label(Arena *arena, const Label *label, char before, const char *after)
{
    Reading reading = {.arena = arena, .label = label, .after = after};
    if (label->shape == VALUE_URL) {
        read_user_of_url(&reading);
        read_query_of_url(&reading);
    } else if (label->shape == VALUE_LINE) {
        size_t length = strcspn(after, label->ends);
        add_value(&reading, after, length < LONGEST_LINE_VALUE ? length : LONGEST_LINE_VALUE,
                  label->replacement, false);
    } else if (before == '<' && *after == '>') {
        read_element(&reading, after + 1, "<");
    } else if (before == ';' && starts_with(after, "&gt;")) {
        read_element(&reading, after + strlen("&gt;"), "&lt;");
    } else if (!isalnum((unsigned char)before)) {
        read_assignment(&reading);
    }
    return reading.values;
}
