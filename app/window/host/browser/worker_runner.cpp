#include "app/crossing/crossing.h"
#include "app/window/host/browser/page.h"
#include "app/window/host/task_runner.h"

namespace warpscope {
namespace {

class WorkerRunner final : public TaskRunner {
public:
    explicit WorkerRunner(Listener listener) : listener_(std::move(listener)) {}
    ~WorkerRunner() override { cancel(); }

    void start(Task task) override {
        cancel();
        const std::string bytes = bytesOfTask(task);
        job_ = host::page().call<emscripten::val>(
            "startTask", host::viewOf(bytes),
            host::Callback{[this](const emscripten::val& message) { hear(message); }});
    }

    void cancel() override { tellJob("cancel"); }
    void askToStop() override { tellJob("stop"); }

private:
    void tellJob(const char* method) {
        if (!job_.isUndefined())
            job_.call<void>(method);
    }

    void hear(const emscripten::val& message) const {
        const auto kind = message["kind"].as<std::string>();
        if (kind == "progress")
            listener_.onProgress(message["fraction"].as<double>());
        else if (kind == "failure")
            listener_.onEnd(TaskFailure{message["text"].as<std::string>()});
        else
            (kind == "part" ? listener_.onPart
                            : listener_.onEnd)(outputOfBytes(host::bytesIn(message["bytes"])));
    }

    Listener listener_;
    emscripten::val job_;
};

} // namespace

std::unique_ptr<TaskRunner> makeTaskRunner(TaskRunner::Listener listener) {
    return std::make_unique<WorkerRunner>(std::move(listener));
}

} // namespace warpscope
