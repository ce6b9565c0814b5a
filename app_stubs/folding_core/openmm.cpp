// This simulation is a box of molten salt on OpenMM, which the real GPU cores are built on. Like
// them, it has OpenMM's libraries in its folder, which its client puts on the library path.
#include <OpenMM.h>

#include <cmath>
#include <map>
#include <sstream>

extern "C" {
#include "core.h"
}

using namespace OpenMM;

namespace
{

// They are never destroyed, since a driver may be unloaded before the destructors of an exit run.
System *box;
Integrator *integrator;
Context *context;

// It is sodium chloride at about its density at 1100 K, which needs PME for its charges.
std::vector<Vec3> fill_box()
{
    const double spacing = 0.315;
    int side = 2 * std::max(4, int(std::lround(std::cbrt(word_number("particles", 4096)) / 2)));
    double length = side * spacing;
    box = new System;
    box->setDefaultPeriodicBoxVectors({length, 0, 0}, {0, length, 0}, {0, 0, length});
    auto *force = new NonbondedForce;
    force->setNonbondedMethod(NonbondedForce::PME);
    force->setCutoffDistance(1.0);
    box->addForce(force);
    std::vector<Vec3> positions;
    for (int i = 0; i < side * side * side; i++) {
        int x = i % side, y = i / side % side, z = i / side / side;
        bool is_sodium = (x + y + z) % 2;
        box->addParticle(is_sodium ? 22.99 : 35.45);
        force->addParticle(is_sodium ? 1 : -1, is_sodium ? 0.235 : 0.44, is_sodium ? 0.54 : 0.42);
        positions.push_back(Vec3(x, y, z) * spacing);
    }
    return positions;
}

std::string required(const char *name)
{
    if (!argument(name)) {
        log_line("ERROR:115: Core requires '%s' to be specified.", name);
        shut_down(BAD_ARGUMENTS);
    }
    return argument(name);
}

std::string choose_platform(std::map<std::string, std::string> &properties)
{
    if (!argument("-gpu-platform")) {
        properties["Threads"] = required("-np");
        return "CPU";
    }
    properties["Precision"] = "mixed";
    properties["DisablePmeStream"] = "true";
    if (required("-gpu-platform") == "cuda") {
        properties["DeviceIndex"] = required("-cuda-device");
        properties["UseBlockingSync"] = word("spin") ? "false" : "true";
        return "CUDA";
    }
    properties["OpenCLPlatformIndex"] = required("-opencl-platform");
    properties["DeviceIndex"] = required("-opencl-device");
    return "OpenCL";
}

void load_plugins()
{
    for (const char *name : {"libOpenMMCPU.so", "libOpenMMOpenCL.so", "libOpenMMCUDA.so"}) {
        try {
            Platform::loadPluginLibrary(name);
        } catch (const OpenMMException &problem) {
            log_line("%s", problem.what());
        }
    }
    log_line("There are %d platforms available.", Platform::getNumPlatforms());
    for (int i = 0; i < Platform::getNumPlatforms(); i++)
        log_line("Platform %d: %s", i, Platform::getPlatform(i).getName().c_str());
}

void create_context()
{
    const double kelvin = 1100;
    int seed = word("unrepeatable") ? int(host_pid()) : int(word_number("seed", 1));
    std::vector<Vec3> positions = fill_box();
    auto *langevin = new LangevinMiddleIntegrator(kelvin, 1, 0.002);
    langevin->setRandomNumberSeed(seed);
    integrator = langevin;
    std::map<std::string, std::string> properties;
    std::string name = choose_platform(properties);
    log_line("Attempting to create %s context:", name.c_str());
    Platform &platform = Platform::getPlatformByName(name);
    context = new Context(*box, *integrator, platform, properties);
    context->setPositions(positions);
    context->setVelocitiesToTemperature(kelvin, seed);
    log_line("  Using %s for %d particles", name.c_str(), box->getNumParticles());
    for (const std::string &property : platform.getPropertyNames())
        log_line("    %s: %s", property.c_str(),
                 platform.getPropertyValue(*context, property).c_str());
}

// No exception may pass through the C code that calls us.
template <typename Work> auto or_shut_down(uint32_t code, const char *message, Work work)
{
    try {
        return work();
    } catch (const std::exception &problem) {
        log_line("ERROR:%u: %s: %s", code, message, problem.what());
        shut_down(code);
    }
}

} // namespace

void simulation_start()
{
    or_shut_down(GPU_INITIALIZATION_ERROR, "Failed to create an OpenMM Context", [] {
        load_plugins();
        create_context();
    });
}

// Reading the energy waits for the GPU, so that progress is reported only for finished work.
void simulation_advance(int steps)
{
    or_shut_down(CORE_RESTART, "An exception occurred", [steps] {
        integrator->step(steps);
        if (!std::isfinite(context->getState(State::Energy).getPotentialEnergy()))
            throw OpenMMException("NaNs detected in the energy.");
    });
}

Bytes simulation_checkpoint()
{
    return or_shut_down(CORE_RESTART, "Could not make a checkpoint", [] {
        std::ostringstream stream;
        context->createCheckpoint(stream);
        std::string data = stream.str();
        return bytes_copy(data.data(), data.size());
    });
}

void simulation_restore(Bytes checkpoint)
{
    or_shut_down(BAD_FRAME_CHECKSUM, "Could not resume from checkpoint", [checkpoint] {
        std::istringstream stream(std::string(checkpoint.data, checkpoint.size));
        context->loadCheckpoint(stream);
        log_line("  Binary checkpoint read. Resuming from step %lld", context->getStepCount());
    });
}

Bytes simulation_positions()
{
    return or_shut_down(CORE_RESTART, "Could not read the positions", [] {
        State state = context->getState(State::Positions | State::Energy);
        log_line("Potential energy: %.1f kJ/mol", state.getPotentialEnergy());
        const std::vector<Vec3> &positions = state.getPositions();
        return bytes_copy(positions.data(), positions.size() * sizeof(Vec3));
    });
}
