// How a clip is read where only the whole job's time counts.
#pragma once

#include "app/session/job.hpp"

namespace halotone {

/// The same frames, but those that the output will drop are marked, and a card's decoders share the work.
/// While those start, `meanwhile` may look about in the source.
std::unique_ptr<Source> for_offline_job(std::unique_ptr<Source> source, const Job& job, TimeRange range,
                                        const std::function<void(Source&)>& meanwhile);

}  // namespace halotone
