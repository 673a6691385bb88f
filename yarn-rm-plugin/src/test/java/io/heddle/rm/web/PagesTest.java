package io.heddle.rm.web;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.OffSwitch;
import io.heddle.rm.report.SchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagesTest {
  @ParameterizedTest
  @ValueSource(classes = {IllegalStateException.class, NoSuchMethodError.class})
  void aWebServerThatCannotBeReachedDoesNotStopTheStart(Class<? extends Throwable> failure) {
    RMContext context = mock(RMContext.class);
    when(context.getResourceManager()).thenThrow(failure);
    CapacityScheduler scheduler = new CapacityScheduler();
    scheduler.setRMContext(context);
    Pages pages =
        new Pages(
            scheduler,
            null,
            null,
            new Features(null, null, new OffSwitch(new SchedulerMetrics())),
            null,
            null,
            null,
            null,
            null,
            () -> 0);

    pages.mount(context);

    verify(context).getResourceManager();
    assertThatThrownBy(() -> pages.answer("/health", null)).isInstanceOf(Refusal.class);
  }
}
