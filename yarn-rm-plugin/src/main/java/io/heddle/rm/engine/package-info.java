/**
 * When and how containers are placed. {@link io.heddle.rm.engine.PassRunner} starts passes, {@link
 * io.heddle.rm.engine.PlacementPipeline} lists the stages of one container, and {@link
 * io.heddle.rm.engine.Feature} is how anything else takes part.
 */
package io.heddle.rm.engine;
