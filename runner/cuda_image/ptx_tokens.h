/* Splits PTX into words, strings and single signs. An instruction with all its dotted modifiers is
 * one word. */
#pragma once

#include "cuda_image/contents.h"

/* Takes the first token off the text. It is empty at the end. */
Bytes ptx_token(Bytes *text);
/* Takes tokens off up to and including this sign. Gives false if there is none. */
bool ptx_skip_past(Bytes *text, char sign);
bool is_sign(Bytes token, char sign);
/* This is a word that is neither a number nor a directive, and has no modifiers. */
bool is_identifier(Bytes token);
/* Takes the first part off a word such as "ld.shared::cta.f32", and gives it without its dot and
 * without what follows "::". */
Bytes take_modifier(Bytes *word);
/* Gives 0 for what is no number or is larger than a million. */
uint32_t small_number(Bytes token);
int compare_tokens(Bytes one, Bytes other);
