/** Keeps room for ApplicationMasters, and keeps them from blocking every whole node. */
package io.heddle.rm.feature.masters;
