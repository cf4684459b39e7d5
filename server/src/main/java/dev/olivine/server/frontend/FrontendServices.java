package dev.olivine.server.frontend;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.runner.AccessControl;
import dev.olivine.server.dispatch.runner.RequestProcessors;
import dev.olivine.server.session.ServerCounters;

/**
 * What a connection or an embedded client uses of the server.
 *
 * @param log is waited for before a reply is sent
 */
public record FrontendServices(
        RequestProcessors processors,
        Settings settings,
        ServerCounters counters,
        AccessControl accessControl,
        EffectLog log) {}
