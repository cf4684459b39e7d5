package dev.olivine.server;

import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.extension.ServiceExtension;
import dev.olivine.server.dispatch.extension.ServiceExtension.ExtensionHost;
import dev.olivine.server.dispatch.extension.ServiceExtension.ExtensionService;

import java.util.List;

/** What the {@link ServiceExtension}s run in one server. */
final class ExtensionServices {
    private final List<ExtensionService> services;

    ExtensionServices(List<ServiceExtension> extensions, ExtensionHost host) {
        services = extensions.stream().map(extension -> extension.open(host)).toList();
    }

    void addCommandsTo(CommandTable table) {
        services.forEach(service -> service.commands().forEach(table::add));
    }

    void start() {
        services.forEach(ExtensionService::start);
    }

    void stop() {
        services.forEach(ExtensionService::stop);
    }
}
