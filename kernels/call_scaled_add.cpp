// Calls the operator ScaledAdd as an application would, checks its result, and times it.
//
//     aicore-sim run call_scaled_add.cpp --operator ScaledAdd

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scaled_add.h"

constexpr int64_t LENGTH = 10000;
constexpr size_t BYTES = LENGTH * sizeof(float);
constexpr float ALPHA = 0.5;

static void Check(int status)
{
    if (status != ACL_SUCCESS) {
        const char *reason = aclGetRecentErrMsg();
        printf("error %d: %s\n", status, reason ? reason : "");
        exit(1);
    }
}

struct DeviceVector {
    void *memory = nullptr;
    aclTensor *tensor = nullptr;

    explicit DeviceVector(const std::vector<float> &values)
    {
        Check(aclrtMalloc(&memory, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
        Check(aclrtMemcpy(memory, BYTES, values.data(), BYTES, ACL_MEMCPY_HOST_TO_DEVICE));
        tensor = aclCreateTensor(&LENGTH, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &LENGTH, 1, memory);
    }

    ~DeviceVector()
    {
        aclDestroyTensor(tensor);
        aclrtFree(memory);
    }
};

// Gives the launch's time in milliseconds.
static float ScaledAdd(const std::vector<float> &x, const std::vector<float> &y, std::vector<float> &z,
                       aclrtStream stream)
{
    DeviceVector xDevice(x), yDevice(y), zDevice(z);

    // The first phase runs the operator's tiling, and says how much workspace the kernel needs.
    uint64_t workspaceSize = 0;
    aclOpExecutor *executor = nullptr;
    Check(aclnnScaledAddGetWorkspaceSize(xDevice.tensor, yDevice.tensor, ALPHA, zDevice.tensor,
                                         &workspaceSize, &executor));
    void *workspace = nullptr;
    if (workspaceSize > 0) {
        Check(aclrtMalloc(&workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
    }

    aclrtEvent start, end;
    Check(aclrtCreateEvent(&start));
    Check(aclrtCreateEvent(&end));
    Check(aclrtRecordEvent(start, stream));
    Check(aclnnScaledAdd(workspace, workspaceSize, executor, stream));
    Check(aclrtRecordEvent(end, stream));
    Check(aclrtSynchronizeEvent(end));

    float milliseconds = 0;
    Check(aclrtEventElapsedTime(&milliseconds, start, end));
    Check(aclrtMemcpy(z.data(), BYTES, zDevice.memory, BYTES, ACL_MEMCPY_DEVICE_TO_HOST));
    Check(aclrtDestroyEvent(start));
    Check(aclrtDestroyEvent(end));
    if (workspace) {
        Check(aclrtFree(workspace));
    }
    return milliseconds;
}

int main()
{
    std::vector<float> x(LENGTH), y(LENGTH), z(LENGTH);
    for (int64_t i = 0; i < LENGTH; i++) {
        x[i] = i;
        y[i] = i % 7;
    }

    aclrtStream stream;
    Check(aclInit(nullptr));
    Check(aclrtSetDevice(0));
    Check(aclrtCreateStream(&stream));
    float milliseconds = ScaledAdd(x, y, z, stream);
    Check(aclrtDestroyStream(stream));
    Check(aclrtResetDevice(0));
    Check(aclFinalize());

    int wrong = 0;
    for (int64_t i = 0; i < LENGTH; i++) {
        wrong += z[i] != x[i] + ALPHA * y[i];
    }
    printf("%d wrong, in %.3f microseconds\n", wrong, milliseconds * 1000);
    return wrong != 0;
}
