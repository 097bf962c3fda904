#include "app/base/control_socket.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>

#include "kernels/base/error.hpp"
#include "kernels/base/files.hpp"
#include "kernels/base/text.hpp"

namespace halotone {
namespace {

constexpr std::size_t kLongestPacket = 1 << 17;

constexpr std::string_view kSocketPrefix = "halotone-";

FileDescriptor socket_folder() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  const Path spare = fmt::format("/tmp/halotone-{}", geteuid());
  for (const Path& path : {Path(runtime != nullptr ? runtime : ""), spare}) {
    if (path == spare) mkdir(path.c_str(), S_IRWXU);
    FileDescriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
        (status.st_mode & (S_IRWXG | S_IRWXO)) == 0)
      return folder;
  }
  throw Error(fmt::format("'{}' is not a folder that only you can use. Remove it, or set XDG_RUNTIME_DIR.",
                          spare.string()));
}

std::string socket_name(int process) { return fmt::format("{}{}", kSocketPrefix, process); }

FileDescriptor new_socket(int flags) {
  return FileDescriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0));
}

/// By the folder's descriptor, since an address is too short for some folders' names.
template <class Call>
bool reach(const Call& call, const FileDescriptor& socket, const FileDescriptor& folder, int process) {
  sockaddr_un address{.sun_family = AF_UNIX};
  (folder.path() / socket_name(process)).string().copy(address.sun_path, sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

void remove_socket(const FileDescriptor& folder, int process) {
  unlinkat(folder.get(), socket_name(process).c_str(), 0);
}

/// Nothing if none is there yet, and empty if the other end has gone.
std::optional<std::string> receive_packet(const FileDescriptor& connection) {
  std::string packet(kLongestPacket, '\0');
  const ssize_t size = recv(connection.get(), packet.data(), packet.size(), 0);
  if (size < 0 && errno == EAGAIN) return std::nullopt;
  return packet.substr(0, std::max<ssize_t>(size, 0));
}

bool send_packet(const FileDescriptor& connection, std::string_view packet) {
  return send(connection.get(), packet.data(), packet.size(), MSG_NOSIGNAL) >= 0;
}

}  // namespace

void ControlRequest::answer(const ControlAnswer& answer) const {
  send_packet(connection_, ((answer.done ? "+" : "-") + answer.text).substr(0, kLongestPacket));
}

ControlSocket::ControlSocket() : folder_(socket_folder()), socket_(new_socket(SOCK_NONBLOCK)) {
  remove_socket(folder_, getpid());
  // The file takes the socket's mode.
  if (fchmod(socket_.get(), S_IRUSR | S_IWUSR) != 0 || !reach(bind, socket_, folder_, getpid()) ||
      listen(socket_.get(), SOMAXCONN) != 0)
    throw Error(fmt::format("cannot make its socket: {}.", std::strerror(errno)));
}

ControlSocket::~ControlSocket() { remove_socket(folder_, getpid()); }

std::optional<ControlRequest> ControlSocket::next() {
  constexpr std::size_t kMostWaiting = 64;
  for (int accepted = 0;
       (accepted = accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
    connections_.emplace_back(accepted);
    if (connections_.size() > kMostWaiting) connections_.pop_front();
  }
  for (auto connection = connections_.begin(); connection != connections_.end();) {
    const std::optional<std::string> packet = receive_packet(*connection);
    if (!packet) {
      ++connection;
      continue;
    }
    FileDescriptor taken = std::move(*connection);
    connection = connections_.erase(connection);
    std::vector<std::string> words;
    for (std::size_t start = 0, end = 0; (end = packet->find('\0', start)) != std::string::npos;
         start = end + 1)
      words.push_back(packet->substr(start, end - start));
    if (words.size() > 1) return ControlRequest(std::move(taken), std::move(words));
  }
  return std::nullopt;
}

std::vector<int> controllable_processes() {
  const FileDescriptor folder = socket_folder();
  std::vector<int> processes;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    const std::string name = entry.path().filename().string();
    const auto process =
        name.starts_with(kSocketPrefix) ? parse_number<int>(name.substr(kSocketPrefix.size())) : std::nullopt;
    if (!process || !entry.is_socket()) continue;
    if (reach(connect, new_socket(SOCK_NONBLOCK), folder, *process)) {
      processes.push_back(*process);
    } else if (!std::filesystem::exists(fmt::format("/proc/{}", *process))) {
      remove_socket(folder, *process);  // Its process was killed.
    }
  }
  std::ranges::sort(processes);
  return processes;
}

ControlAnswer send_control(int process, const std::vector<std::string>& command) {
  constexpr timeval kPatience{.tv_sec = 20};
  std::string packet = std::filesystem::current_path().string() + '\0';
  for (const std::string& word : command) packet += word + '\0';
  if (packet.size() > kLongestPacket)
    throw Error(
        fmt::format("a command has at most {} bytes. Put the chain in a .look file.", kLongestPacket));
  const FileDescriptor connection = new_socket(0);
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(connection.get(), SOL_SOCKET, direction, &kPatience, sizeof kPatience);
  if (!reach(connect, connection, socket_folder(), process) || !send_packet(connection, packet))
    throw Error(fmt::format("no viewer or live render is running as process {}.", process));
  const std::string answer = receive_packet(connection).value_or("");
  if (answer.empty()) throw Error(fmt::format("process {} does not answer.", process));
  return {answer.front() == '+', answer.substr(1)};
}

}  // namespace halotone
