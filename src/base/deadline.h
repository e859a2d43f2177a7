#pragma once

#include <functional>
#include <stop_token>
#include <string_view>
#include <thread>

namespace serac {

// Runs `work` under a stop token that `other` fires too. Returns false if that ended it.
bool run_until(const std::stop_token& other, const std::function<void()>& work);

// Runs `work` under a stop token that also fires after `seconds`. That throws kTransient, as
// "`what` took longer than ...".
void run_within(double seconds, std::string_view what, const std::function<void()>& work);

// Runs `work` under the thread's own stop token. What it throws is dropped.
std::jthread in_background(std::function<void()> work);

}  // namespace serac
