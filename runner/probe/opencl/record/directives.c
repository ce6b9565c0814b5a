#include "probe/opencl/record/directives.h"

#include <string.h>

/* Gives the next character, passing over the backslashes that join lines. */
static char peek(const char **at)
{
    while (**at == '\\' && ((*at)[1] == '\n' || ((*at)[1] == '\r' && (*at)[2] == '\n')))
        *at += (*at)[1] == '\n' ? 2 : 3;
    return **at;
}

static bool skip_comment(const char **at)
{
    if (peek(at) != '/')
        return false;
    if ((*at)[1] == '/') {
        while (peek(at) && **at != '\n')
            ++*at;
        return true;
    }
    if ((*at)[1] != '*')
        return false;
    const char *end = strstr(*at + 2, "*/");
    *at = end ? end + 2 : *at + strlen(*at);
    return true;
}

static void skip_blanks(const char **at)
{
    for (;;)
        if (peek(at) && strchr(" \t\r\f\v", **at))
            ++*at;
        else if (!skip_comment(at))
            return;
}

static void skip_literal(const char **at)
{
    char quote = *(*at)++;
    while (peek(at) && **at != '\n') {
        char next = *(*at)++;
        if (next == quote)
            return;
        if (next == '\\' && peek(at) && **at != '\n')
            ++*at;
    }
}

static void skip_line(const char **at)
{
    while (peek(at) && **at != '\n')
        if (**at == '"' || **at == '\'')
            skip_literal(at);
        else if (!skip_comment(at))
            ++*at;
    *at += **at == '\n';
}

static bool is_in_name(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static void read_name(const char **at, char name[LONGEST_OPERAND])
{
    size_t length = 0;
    skip_blanks(at);
    while (is_in_name(peek(at)) && length < LONGEST_OPERAND - 1)
        name[length++] = *(*at)++;
    name[length] = '\0';
}

void read_operand(const char **position, Directive *directive)
{
    skip_blanks(position);
    char opening = peek(position), closing = opening == '<' ? '>' : '"';
    if (opening != '"' && opening != '<') {
        read_name(position, directive->operand);
        skip_blanks(position);
        bool is_alone = *directive->operand && (!**position || **position == '\n');
        directive->kind = is_alone ? OPERAND_MACRO : OPERAND_OTHER;
        return;
    }
    const char *at = *position + 1;
    size_t length = 0;
    while (peek(&at) && *at != closing && *at != '\n' && length < LONGEST_OPERAND - 1)
        directive->operand[length++] = *at++;
    directive->operand[length] = '\0';
    directive->kind = *at != closing   ? OPERAND_OTHER
                      : opening == '<' ? OPERAND_ANGLED
                                       : OPERAND_QUOTED;
    if (*at == closing)
        *position = at + 1;
}

static bool read_directive(const char **at, Directive *directive)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(*at, byte_order_mark, strlen(byte_order_mark)) == 0)
        *at += strlen(byte_order_mark);
    skip_blanks(at);
    if (**at != '#')
        return false;
    ++*at;
    char word[LONGEST_OPERAND];
    read_name(at, word);
    *directive->macro = '\0';
    if (strcmp(word, "define") == 0)
        read_name(at, directive->macro);
    if (!*directive->macro && strcmp(word, "include") != 0 && strcmp(word, "import") != 0)
        return false;
    read_operand(at, directive);
    return true;
}

bool next_directive(const char **position, Directive *directive)
{
    while (**position) {
        bool is_found = read_directive(position, directive);
        skip_line(position);
        if (is_found)
            return true;
    }
    return false;
}
