// Shows the collectives to JavaScript, as main/compute/native/communicator.ts describes them.
#define NAPI_CPP_EXCEPTIONS 1
#define NODE_ADDON_API_CPP_EXCEPTIONS_ALL 1
#include <napi.h>

#include "comm/progress.h"

namespace slipway::comm {
namespace {

using Arguments = Napi::CallbackInfo;

// MPI belongs to the process. These are never destroyed, since NCCL may be gone by the time statics are.
auto& groups = *new std::vector<Group>;
Progress* progress = nullptr;

int integer(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }

Group& groupOf(const Arguments& args) { return groups.at(integer(args[0])); }

char* pointer(const Napi::Value& value) {
  if (!value.IsBigInt()) return reinterpret_cast<char*>(value.As<Napi::Uint8Array>().Data());
  bool lossless;
  return reinterpret_cast<char*>(value.As<Napi::BigInt>().Uint64Value(&lossless));
}

std::vector<int64_t> counts(const Napi::Value& value) {
  const auto list = value.As<Napi::Array>();
  std::vector<int64_t> result;
  for (uint32_t i = 0; i < list.Length(); i++) result.push_back(list.Get(i).As<Napi::Number>().Int64Value());
  return result;
}

Transfer transferOf(const Arguments& args) {
  const Napi::Object given = args[1].ToObject();
  return {given.Get("kind").ToString(),
          given.Get("dtype").ToString(),
          given.Get("combine").ToString(),
          counts(given.Get("sendBytes")),
          counts(given.Get("receiveBytes")),
          given.Get("root").ToNumber().Int32Value(),
          pointer(args[2]),
          pointer(args[3])};
}

Napi::Value addGroup(Napi::Env env, MPI_Comm ranks) {
  Group& group = groups.emplace_back();
  group.ranks = ranks;
  MPI_Comm_rank(ranks, &group.rank);
  MPI_Comm_size(ranks, &group.size);
  Napi::Object object = Napi::Object::New(env);
  object.Set("id", groups.size() - 1);
  object.Set("rank", group.rank);
  object.Set("size", group.size);
  return object;
}

Napi::Value world(const Arguments& args) {
  if (groups.empty()) {
    int provided;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "starting");
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    progress = new Progress(provided >= MPI_THREAD_SERIALIZED);
  }
  const auto held = progress->lock();
  return addGroup(args.Env(), MPI_COMM_WORLD);
}

Napi::Value split(const Arguments& args) {
  const auto held = progress->lock();
  MPI_Comm part;
  check(MPI_Comm_split(groupOf(args).ranks, integer(args[1]), integer(args[2]), &part), "forming groups");
  return addGroup(args.Env(), part);
}

Napi::Value start(const Arguments& args) {
  return Napi::Number::New(args.Env(), progress->start(groupOf(args), transferOf(args)));
}

void wait(const Arguments& args) { progress->wait(integer(args[0])); }

Napi::Value open(const Arguments& args) {
  Group& group = groupOf(args);
  const auto held = progress->lock();
  group.nccl = openNccl(group);
  return Napi::Boolean::New(args.Env(), group.nccl != nullptr);
}

void enqueue(const Arguments& args) { enqueueNccl(groupOf(args), transferOf(args), pointer(args[4])); }

void close(const Arguments& args) { groupOf(args).nccl.reset(); }

void leave(const Arguments& args) {
  if (groups.empty()) return;
  delete progress;
  if (integer(args[0]) == 0) {
    MPI_Finalize();
  } else {
    MPI_Abort(MPI_COMM_WORLD, integer(args[0]));
  }
}

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(version, &length);
  exports.Set("version", Napi::String::New(env, version));
  exports.Set("world", Napi::Function::New(env, world));
  exports.Set("split", Napi::Function::New(env, split));
  exports.Set("start", Napi::Function::New(env, start));
  exports.Set("wait", Napi::Function::New(env, wait));
  exports.Set("openNccl", Napi::Function::New(env, open));
  exports.Set("enqueueNccl", Napi::Function::New(env, enqueue));
  exports.Set("closeNccl", Napi::Function::New(env, close));
  exports.Set("leave", Napi::Function::New(env, leave));
  return exports;
}

}  // namespace

NODE_API_MODULE(slipway_comm, initialise)

}  // namespace slipway::comm
