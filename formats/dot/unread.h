// DOT can say things that look like order, or like a node's attributes, in places where the reader takes no notice.
// Passing over them could turn a fault into an ok.
#pragma once

#include "formats/dot/outline.h"

namespace fenceline::dot {

// Refuses what is surely a mistake, and adds a doubt for what may be just a way of drawing. Takes an outline whose
// child nodes have their contents.
void account_for_unread(const Parsed& parsed, Outline& outline);

}  // namespace fenceline::dot
