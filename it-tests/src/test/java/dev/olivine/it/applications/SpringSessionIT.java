package dev.olivine.it.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.RedisIndexedSessionRepository.RedisSession;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.AbstractSessionEvent;
import org.springframework.session.events.SessionCreatedEvent;
import org.springframework.session.events.SessionDeletedEvent;
import org.springframework.session.events.SessionExpiredEvent;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

@ExtendWith(Fixtures.class)
class SpringSessionIT {
    private static AnnotationConfigApplicationContext context;
    private static RedisIndexedSessionRepository sessions;

    @Configuration(proxyBeanMethods = false)
    @EnableRedisIndexedHttpSession
    static class Shop {
        final List<AbstractSessionEvent> events = new CopyOnWriteArrayList<>();

        @EventListener
        void on(AbstractSessionEvent event) {
            events.add(event);
        }
    }

    /** The server is its own, because Spring Session turns keyspace events on with CONFIG SET. */
    @BeforeAll
    static void start(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        context = new AnnotationConfigApplicationContext();
        context.registerBean(
                LettuceConnectionFactory.class,
                () -> new LettuceConnectionFactory("127.0.0.1", server.port()));
        context.register(Shop.class);
        context.refresh();
        sessions = context.getBean(RedisIndexedSessionRepository.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @Test
    void sessionsAreFoundByIdAndByUser() {
        RedisSession laptop = logIn("alice");
        RedisSession phone = logIn("alice");
        logIn("bob");
        awaitEvent(SessionCreatedEvent.class, laptop);
        assertThat(sessions.findById(laptop.getId()).<List<String>>getAttribute("cart"))
                .containsExactly("tea");
        assertThat(sessions.findByPrincipalName("alice"))
                .containsOnlyKeys(laptop.getId(), phone.getId());
    }

    @Test
    void changedIdKeepsTheAttributesAndRetiresTheOldId() {
        RedisSession session = logIn("carol");
        String old = session.getId();
        String changed = session.changeSessionId();
        sessions.save(session);
        assertThat(sessions.findById(old)).isNull();
        assertThat(sessions.findById(changed).getAttributeNames()).contains("cart");
        assertThat(sessions.findByPrincipalName("carol")).containsOnlyKeys(changed);
    }

    @Test
    void logoutIsAnnouncedAndLeavesTheIndex() {
        RedisSession session = logIn("dave");
        sessions.deleteById(session.getId());
        awaitEvent(SessionDeletedEvent.class, session);
        assertThat(sessions.findById(session.getId())).isNull();
        assertThat(sessions.findByPrincipalName("dave")).isEmpty();
    }

    @Test
    void idleSessionIsAnnouncedAsExpiredWithItsAttributes() {
        RedisSession session = logIn("erin");
        session.setMaxInactiveInterval(Duration.ofSeconds(1));
        sessions.save(session);
        SessionExpiredEvent event = awaitEvent(SessionExpiredEvent.class, session);
        assertThat(event.getSession().<List<String>>getAttribute("cart")).containsExactly("tea");
        assertThat(sessions.findById(session.getId())).isNull();
        assertThat(sessions.findByPrincipalName("erin")).isEmpty();
    }

    private static RedisSession logIn(String user) {
        RedisSession session = sessions.createSession();
        session.setAttribute(PRINCIPAL_NAME_INDEX_NAME, user);
        session.setAttribute("cart", List.of("tea"));
        sessions.save(session);
        return session;
    }

    private static <E extends AbstractSessionEvent> E awaitEvent(
            Class<E> type, RedisSession session) {
        List<AbstractSessionEvent> events = context.getBean(Shop.class).events;
        Supplier<Optional<E>> found =
                () ->
                        events.stream()
                                .filter(event -> event.getSessionId().equals(session.getId()))
                                .filter(type::isInstance)
                                .map(type::cast)
                                .findFirst();
        Await.until("there is a " + type.getSimpleName(), () -> found.get().isPresent());
        return found.get().orElseThrow();
    }
}
