package io.heddle.rm.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.junit.jupiter.api.Test;

class EventBatchesTest {
  private final List<Event<?>> delivered = new CopyOnWriteArrayList<>();
  private final RMContext real =
      new RMContextImpl() {
        @Override
        public Dispatcher getDispatcher() {
          return new AsyncDispatcher() {
            @Override
            public EventHandler<Event> getEventHandler() {
              return delivered::add;
            }
          };
        }

        @Override
        public long getEpoch() {
          return 7;
        }

        @Override
        public boolean isHAEnabled() {
          throw new IllegalStateException("not yet");
        }
      };
  private final EventBatches events = new EventBatches(real);

  private Event<?> send() {
    Event<?> event = new PassEvent();
    events.context().getDispatcher().getEventHandler().handle(event);
    return event;
  }

  @Test
  void eventsWaitForTheOutermostBatchAndNoLonger() {
    EventBatches.Batch outer = events.open();
    Event<?> first = send();
    EventBatches.Batch inner = events.open();
    Event<?> second = send();
    inner.close();
    assertThat(delivered).isEmpty();

    outer.close();
    assertThat(delivered).containsExactly(first, second);

    Event<?> third = send();
    assertThat(delivered).containsExactly(first, second, third);
  }

  @Test
  void aThreadThatHasSentEventsDoesNotKeepTheSchedulerAlive() {
    WeakReference<EventBatches> former = usedOnce();

    System.gc();

    assertThat(former.get()).isNull();
  }

  private WeakReference<EventBatches> usedOnce() {
    EventBatches once = new EventBatches(real);
    once.open().close();
    once.context().getDispatcher().getEventHandler().handle(new PassEvent());
    return new WeakReference<>(once);
  }

  @Test
  void anotherThreadsEventNeitherWaitsNorOvertakes() {
    EventBatches.Batch batch = events.open();
    Event<?> first = send();

    Event<?> second = CompletableFuture.supplyAsync(this::send).join();
    assertThat(delivered).containsExactly(first, second);

    batch.close();
    assertThat(delivered).as("and nothing comes twice").containsExactly(first, second);
  }

  @Test
  void allElseIsTheRealContext() {
    assertThat(events.context().getEpoch()).isEqualTo(7);
    assertThatThrownBy(events.context()::isHAEnabled)
        .isInstanceOf(IllegalStateException.class)
        .hasMessage("not yet");
    assertThat(EventBatches.unwrap(events.context())).isSameAs(real);
    assertThat(EventBatches.unwrap(real)).isSameAs(real);
  }
}
