/** Keeps ApplicationMasters from blocking every whole node. */
package io.heddle.rm.feature.masters;
