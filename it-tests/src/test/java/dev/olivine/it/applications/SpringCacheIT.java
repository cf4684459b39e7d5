package dev.olivine.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

import java.time.Duration;

@ExtendWith(Fixtures.class)
class SpringCacheIT {
    private final AnnotationConfigApplicationContext context =
            new AnnotationConfigApplicationContext();
    private Prices prices;

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory connections) {
            // By default a write is not waited for, and the next read could overtake it.
            var writer = RedisCacheWriter.create(connections, it -> it.immediateWrites());
            var hourly = RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofHours(1));
            return RedisCacheManager.builder(writer).cacheDefaults(hourly).build();
        }
    }

    /** Each price that is worked out is one higher than the last. */
    static class Prices {
        private int last;

        @Cacheable("prices")
        public int of(String item) {
            return ++last;
        }

        @CacheEvict("prices")
        public void forget(String item) {}

        @CacheEvict(cacheNames = "prices", allEntries = true)
        public void forgetAll() {}
    }

    @BeforeEach
    void start(ServerProcess server) {
        context.registerBean(
                LettuceConnectionFactory.class,
                () -> new LettuceConnectionFactory("127.0.0.1", server.port()));
        context.register(Caching.class, Prices.class);
        context.refresh();
        prices = context.getBean(Prices.class);
    }

    @AfterEach
    void stop() {
        context.close();
    }

    @Test
    void resultIsKeptWithItsTtlUntilItIsEvicted(Client client) {
        assertThat(prices.of("tea")).isEqualTo(1);
        assertThat(prices.of("milk")).isEqualTo(2);
        assertThat(prices.of("tea")).isEqualTo(1);
        assertThat(client.call("TTL", "prices::tea").number()).isBetween(3000L, 3600L);

        prices.forget("tea");
        assertThat(prices.of("tea")).isEqualTo(3);
        assertThat(prices.of("milk")).isEqualTo(2);
    }

    @Test
    void clearingACacheSparesOtherKeys(Client client) {
        client.call("SET", "pricey", "kept");
        prices.of("tea");
        prices.of("milk");
        prices.forgetAll();
        assertThat(client.call("KEYS", "*").texts()).containsExactly("pricey");
        assertThat(prices.of("tea")).isEqualTo(3);
    }
}
