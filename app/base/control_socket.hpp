// How `halotone control` reaches a running halotone: a socket file a process, in a folder that only the user
// can enter. A request is one packet of words, and an answer is one packet of text.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "app/base/file_descriptor.hpp"

namespace halotone {

struct ControlAnswer {
  bool done = false;
  std::string text;  ///< What to print, or why it failed.
};

class ControlRequest {
 public:
  ControlRequest(FileDescriptor connection, std::vector<std::string> given)
      : words(std::move(given)), connection_(std::move(connection)) {}

  void answer(const ControlAnswer& answer) const;

  std::vector<std::string> words;  ///< The sender's current folder, and then its command.

 private:
  FileDescriptor connection_;
};

class ControlSocket {
 public:
  /// Throws with the cause.
  ControlSocket();
  ~ControlSocket();
  ControlSocket(const ControlSocket&) = delete;
  ControlSocket& operator=(const ControlSocket&) = delete;

  /// It never waits.
  std::optional<ControlRequest> next();

 private:
  FileDescriptor folder_;
  FileDescriptor socket_;
  std::list<FileDescriptor> connections_;  // That have sent nothing yet.
};

/// The processes of this user that take commands.
std::vector<int> controllable_processes();
/// Throws if the process does not answer.
ControlAnswer send_control(int process, const std::vector<std::string>& command);

}  // namespace halotone
