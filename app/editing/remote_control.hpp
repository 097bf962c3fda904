#pragma once

#include "app/base/control_socket.hpp"
#include "app/editing/look_picker.hpp"
#include "app/files/settings.hpp"

namespace halotone {

inline constexpr const char* kControlCommands =
    "look NAME, set STAGE.PARAM VALUE, background FILL, record [start|stop], snapshot or status";

/// Makes the changes that come from outside the program: `halotone control`, and a look's file being saved.
class RemoteControl {
 public:
  /// Who loads a kernel file that is allowed.
  enum class Kernels : std::uint8_t { Load, LeaveToTheWindow };

  RemoteControl(Session& session, Editor& editor, LookPicker& looks, const OutputSettings& output,
                Kernels kernels);

  /// Call it often, outside the editor's `begin` and `commit`.
  void poll();

 private:
  /// A request that is answered once its file is whole.
  struct Waiting {
    ControlRequest request;
    Path file;
  };

  void reload_look();
  void serve(ControlRequest request);
  void edit(const std::string& key, const std::string& value, const Path& folder);
  void admit_kernels();
  [[nodiscard]] std::string status() const;

  Session& session_;
  Editor& editor_;
  LookPicker& looks_;
  const OutputSettings& output_;
  Kernels kernels_;
  std::optional<ControlSocket> socket_;
  std::list<Waiting> waiting_;
  double looked_at_ = 0;
};

}  // namespace halotone
